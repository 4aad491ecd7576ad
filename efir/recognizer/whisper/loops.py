"""Greedy decoding can repeat itself until it runs out of tokens."""

from itertools import groupby

MAX_TOKENS = 440  # the decoder has 448 positions, and the prompt and the end take five
SPARE_TOKENS = 32
TOKENS_PER_S = 15  # three times the pace of Ukrainian TV news
LOOP_REPEATS = 3
LOOP_TOKENS = 24  # "так, так, так, так" takes 8, and a slogan said three times about 20


def token_limit(duration_ms: int) -> int:
    """More tokens than anyone could say in this time."""
    return min(MAX_TOKENS, SPARE_TOKENS + duration_ms * TOKENS_PER_S // 1000)


def collapse_loops(tokens: list[int]) -> list[int]:
    """The tokens with each long run of one phrase cut to a single saying."""
    for period in range(1, len(tokens) // LOOP_REPEATS + 1):
        start = 0
        for repeats, run in groupby(a == b for a, b in zip(tokens, tokens[period:], strict=False)):
            length = len(list(run))
            if repeats and length + period >= max(LOOP_TOKENS, LOOP_REPEATS * period):
                at_limit = start + period + length == len(tokens)  # then the last saying was cut off
                surplus = length if at_limit else length - length % period
                return collapse_loops(tokens[: start + period] + tokens[start + period + surplus :])
            start += length
    return tokens
