"""A transcript of what could break out of a file's syntax."""

from factories import words

from efir.transcript import Media, Speaker, Transcript, Turn

TEXTS = ['=1+1 <b> </script> --> & "так" ]]>', "Добрий вечір, друзі."]
NAME = '<img src=x onerror="alert(1)">; $(id) `id` |'
AWKWARD = Transcript(
    5000,
    (Turn(NAME, "uk", words(TEXTS[0], 400)), Turn("S2", "uk", words(TEXTS[1], 3000))),
    media=Media('</title>$(touch x); "новини"\n|.mp3'),
    speakers=(Speaker("S1", NAME, "user"), Speaker("S2")),
)
