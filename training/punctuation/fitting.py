"""The training loop. It resumes from its checkpoint."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.punctuation.text import UNKNOWN

Batch = tuple[Tensor, Tensor]

# About the fourth root of each class's rarity. Calibration takes back what costs precision.
CLASS_WEIGHTS = [torch.tensor(w) for w in ([1, 1.3, 1.5, 2.5, 2, 2, 2], [1, 1.5, 2], [1.0, 2, 2, 2, 2])]
SCORED_AS = torch.tensor([0, 1, 2, 3, 2, 0, 0])  # for each Mark, as in f1_overall: none, comma, period or question
HEAD_WEIGHTS = [1.0, 0.4, 0.4]
SMOOTHING = 0.01
PRETRAINED_RATE = 0.1
WARM_UP, CHECKPOINT_SECONDS = 40, 180


class Stage(NamedTuple):
    name: str
    steps: int
    first_rate: float
    last_rate: float


def optimizer(network: nn.Module) -> torch.optim.Optimizer:
    """Each group's `scale` is its rate over the stage's."""
    groups = [
        {"params": [weight], "scale": PRETRAINED_RATE if name.startswith("layers.") else 1.0}
        for name, weight in network.named_parameters()
        if weight.requires_grad
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.995), weight_decay=0.03, fused=True)


def logits_of(network: nn.Module, ids: Tensor) -> tuple[Tensor, ...]:
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        return network(ids)


def weighted_loss(network: nn.Module, batch: Batch) -> Tensor:
    ids, targets = batch
    heads = zip(logits_of(network, ids), targets.unbind(-1), CLASS_WEIGHTS, HEAD_WEIGHTS, strict=True)
    return sum(
        share * functional.cross_entropy(logits.flatten(0, 1), target.flatten(), weights, label_smoothing=SMOOTHING)
        for logits, target, weights, share in heads
    )


@torch.no_grad()
def dev_report(network: nn.Module, batches: Sequence[Batch]) -> str:
    network.eval()
    logits = torch.cat([logits_of(network, ids)[0].flatten(0, 1) for ids, _ in batches])
    network.train()
    wanted = torch.cat([targets[..., 0].flatten() for _, targets in batches])
    logits, wanted = logits[wanted != UNKNOWN], wanted[wanted != UNKNOWN]
    found, loss, wanted = SCORED_AS[logits.argmax(-1)], functional.cross_entropy(logits, wanted), SCORED_AS[wanted]
    f1 = 200 * ((found == wanted) & (wanted > 0)).sum() / ((found > 0).sum() + (wanted > 0).sum())
    return f"dev loss {loss:.4f}, F1 {f1:.1f}"


def fit(
    network: nn.Module,
    stage: Stage,
    batches: Callable[[int], Callable[[], Batch]],
    dev: Sequence[Batch],
    file: Path,
    loss_of: Callable[[nn.Module, Batch], Tensor] = weighted_loss,
) -> None:
    """Runs what `file` does not hold yet of the stage. `batches` makes a source of batches from a seed."""
    stepper, done = optimizer(network), 0
    if file.exists():
        saved = torch.load(file)
        network.load_state_dict(saved["network"])
        stepper.load_state_dict(saved["optimizer"])
        done = saved["step"]
    draw, losses, words, started = batches(done), [], 0, time.monotonic()
    for step in range(done + 1, stage.steps + 1):
        rate = stage.first_rate + (stage.last_rate - stage.first_rate) * (step - 1) / stage.steps
        for group in stepper.param_groups:
            group["lr"] = rate * group["scale"] * min(step / min(WARM_UP, stage.steps / 10), 1)
        batch = draw()
        loss = loss_of(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        stepper.step()
        stepper.zero_grad()
        losses.append(loss.item())
        words += int((batch[1][..., 0] != UNKNOWN).sum())
        if time.monotonic() - started > CHECKPOINT_SECONDS or step == stage.steps:
            state = {"network": network.state_dict(), "optimizer": stepper.state_dict(), "step": step}
            torch.save(state, file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
            speed = words / (time.monotonic() - started)
            report = f"loss {sum(losses) / len(losses):.4f}, {dev_report(network, dev)}, {speed:.0f} words/s"
            print(f"{stage.name} {step}/{stage.steps}: {report}", flush=True)
            losses, words, started = [], 0, time.monotonic()
