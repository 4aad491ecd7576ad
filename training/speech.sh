#!/usr/bin/env bash
# Synthesises the project's own recordings. Needs ffmpeg, and RHVoice with the voices named below.
set -euo pipefail
cd "$(dirname "$0")/.."
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT

say() { echo "$2" | RHVoice-test -p "$1" -o "$parts/$1.wav"; }
flac() { ffmpeg -v error -y "${@:2}" -ar 16000 -sample_fmt s16 -bitexact "$1"; }
clip() { say "$2" "$3" && flac "$1" -i "$parts/$2.wav"; }

say natalia "Добрий вечір, в ефірі новини. Якою буде погода завтра?"
say anatol "У Києві буде тепло, а на заході країни пройдуть дощі."
flac efir/data/sample.flac -i "$parts/natalia.wav" -i "$parts/anatol.wav" \
    -filter_complex "[0]adelay=300,apad=pad_dur=0.4[a];[a][1]concat=v=0:a=1"

clip efir/data/prompt-uk.flac natalia "Дякую, це дуже цікаво."
clip efir/data/prompt-ru.flac aleksandr "Спасибо, это очень интересно."
clip efir/data/prompt-en.flac slt "Thanks, that is very interesting."

clip tests/data/question-uk.flac natalia "Розкажіть, будь ласка, що саме сталося вчора ввечері?"
clip tests/data/answer-ru.flac aleksandr "Мы ехали домой и вдруг увидели, что горит соседний дом."
clip tests/data/reply-uk.flac natalia "Шкода."
clip tests/data/reply-ru.flac aleksandr "Да, конечно."
clip tests/data/names-uk.flac natalia "Тренер зустрівся з Ейнаром Гвяздовським біля Мхедріоні і проїхав двадцять п'ять кілометрів."
