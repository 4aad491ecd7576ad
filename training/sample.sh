#!/usr/bin/env bash
# Synthesises efir/data/sample.flac. Needs ffmpeg and RHVoice with its voices Natalia and Anatol (LGPL-2.1+).
set -euo pipefail
target=$(dirname "$0")/../efir/data/sample.flac
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT

echo "Добрий вечір, в ефірі новини. Якою буде погода завтра?" | RHVoice-test -p natalia -o "$parts/1.wav"
echo "У Києві буде тепло, а на заході країни пройдуть дощі." | RHVoice-test -p anatol -o "$parts/2.wav"
ffmpeg -v error -y -i "$parts/1.wav" -i "$parts/2.wav" -filter_complex "[0]adelay=300,apad=pad_dur=0.4[a];[a][1]concat=v=0:a=1" \
    -ar 16000 -sample_fmt s16 -bitexact "$target"
