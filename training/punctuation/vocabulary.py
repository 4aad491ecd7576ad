"""Prunes the encoder's 250,000 subwords to those of our three languages."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
OPENING, _, CLOSING, UNKNOWN_PIECE, OLD_OPENING = range(len(SPECIAL))
_CYRILLIC = re.compile("▁?[а-яіїєґё'-]*")
_CHARACTER = re.compile("▁?[ -~№€₴]")


def pruned(original: Path, words: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """The small tokenizer, and for each of its pieces the row in the encoder's table."""
    pieces = json.loads(original.read_text("utf-8"))["model"]["vocab"]
    full = Tokenizer.from_file(str(original))
    full.no_padding()
    counts, uses = Counter(words), Counter[int]()
    for word, encoding in zip(counts, full.encode_batch(list(counts), add_special_tokens=False), strict=True):
        for row in encoding.ids:
            uses[row] += counts[word]
    rows = [full.token_to_id(piece) for piece in SPECIAL]
    rows += [
        row
        for row, (piece, _) in enumerate(pieces)
        if piece not in SPECIAL and (uses[row] > 1 or _CYRILLIC.fullmatch(piece) or _CHARACTER.fullmatch(piece))
    ]
    tokenizer = Tokenizer(models.Unigram([tuple(pieces[row]) for row in rows], UNKNOWN_PIECE))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", OPENING), ("</s>", CLOSING)]
    )
    return tokenizer, rows


def word_starts(tokenizer: Tokenizer) -> torch.Tensor:
    pieces = map(tokenizer.id_to_token, range(tokenizer.get_vocab_size()))
    return torch.tensor([piece[0] == "▁" or (piece in SPECIAL and piece != "<unk>") for piece in pieces])
