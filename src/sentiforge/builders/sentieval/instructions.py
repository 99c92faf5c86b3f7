"""Each task's instructions: ours, and those of `--templates`."""

import logging
from collections.abc import Collection

from sentiforge.builders.sentieval.tasks import Dataset
from sentiforge.builders.user_templates import OwnTemplates, fill
from sentiforge.templates import listed, load_yaml

log = logging.getLogger(__name__)


def check_instructions(own: OwnTemplates) -> None:
    for task, styles in own.templates.items():
        slots = ("labels", "categories") if task == "asqp" else ("labels",)
        for style, template in styles.items():
            own.check_slots((task, style), template, slots)


def warn_if_unused(own: OwnTemplates, tasks: Collection[str]) -> None:
    if unused := [task for task in own.templates if task not in tasks]:
        log.warning(
            "%s has instructions for %s, but this build's tasks are %s.",
            *(own.path.name, ", ".join(unused), ", ".join(sorted(tasks))),
        )


def instructions_for(dataset: Dataset, own: OwnTemplates | None) -> dict[str, str]:
    """From each style to its finished text."""
    templates = load_yaml("sentieval/instructions.yaml")[dataset.task]
    if own and (theirs := own.templates.get(dataset.task)):
        templates = theirs if own.only else templates | theirs
    values = {"labels": listed(dataset.labels), "categories": listed(dataset.categories)}
    return {style: fill(template, values).strip() for style, template in templates.items()}
