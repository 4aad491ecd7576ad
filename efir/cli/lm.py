"""The `lm` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from efir.cli.messages import emit, say
from efir.errors import EfirError, counted

app = Typer(rich_markup_mode=None, no_args_is_help=True, help="Teach Efir a newsroom's language.")


@app.command()
def train(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Documents, subtitles or folders.", readable=False)],
) -> None:
    """Build the archive's language model from text and corrected transcripts, in place of its earlier one."""
    from efir.kb import Archive
    from efir.pipeline.teaching import language_models, texts_in

    if not (models := language_models(texts_in(paths, say))):
        raise EfirError("the files hold no Ukrainian or Russian text")
    with Archive() as archive:
        archive.language_models.replace(models)
    read = (f"{counted(words, 'word')} ({language})" for language, (words, _) in models.items())
    say(f"Learnt from {' and '.join(read)}.")


@app.command()
def status() -> None:
    """List the archive's own language models."""
    from efir.kb import Archive

    with Archive() as archive:
        trained = archive.language_models.trained()
    emit(
        "".join(
            f"{language}  {counted(words, 'word')}  {when:%Y-%m-%d %H:%M} UTC\n" for language, words, when in trained
        )
    )
    if not trained:
        say("The archive has no language model of its own.")


@app.command()
def remove() -> None:
    """Go back to the shipped language models alone."""
    from efir.kb import Archive

    with Archive() as archive:
        archive.language_models.replace({})
    say("Only the shipped language models are used now.")
