"""Trying each answer to a question, so that the message can say what it gives."""

from collections.abc import Callable
from decimal import Decimal
from typing import cast

from huim.errors import HuimError
from huim.options import ReadOptions
from huim.readers.columns.questions import Choice, OpenQuestionError
from huim.readers.sales.lines import Lines
from huim.readers.sales.plan import Plan
from huim.support.wording import counted

Read = Callable[[ReadOptions], tuple[Plan, Lines]]

MOST_CHOICES = 8
MOST_QUESTIONS = 3


def with_outcomes(question: OpenQuestionError, options: ReadOptions, read: Read) -> HuimError:
    """Return the question with the readings that work, each with its total."""
    try:
        return OpenQuestionError(
            question.finding, _tried(question, Choice("", {}), options, read, MOST_QUESTIONS)
        )
    except HuimError as error:  # Whatever the answer, something else is wrong.
        return error


def _tried(
    question: OpenQuestionError, so_far: Choice, options: ReadOptions, read: Read, depth: int
) -> list[Choice]:
    """An answer that leads to another question is tried with each answer to that."""
    tried: list[Choice] = []
    failure = None
    for case, keywords, _ in question.choices:
        choice = Choice(
            f"{so_far.case}, and {case[0].lower()}{case[1:]}" if so_far.case else case,
            {**so_far.keywords, **keywords},
        )
        if len(tried) >= MOST_CHOICES:
            break
        try:
            try:
                plan, lines = read(cast(ReadOptions, {**options, **choice.keywords}))
            except OpenQuestionError as further:
                tried += _tried(further, choice, options, read, depth - 1) if depth > 1 else []
            else:
                tried += [choice._replace(outcome=_outcome(plan, lines))] * (
                    lines.tally["filtered"] <= len(lines.frame) or "where" not in keywords
                )
        except HuimError as error:
            failure = failure or error
    if failure and not tried:
        raise failure
    return tried


def _outcome(plan: Plan, lines: Lines) -> str:
    total = Decimal(lines.kept["amount"].sum())
    is_money = plan.utility_kind != "units" and total == round(total, 2)
    shown = f"{total:,.2f}" if is_money else f"{total.normalize():,f}"
    return f": a total of {shown} in {counted(lines.kept['order'].n_unique(), 'basket')}"
