"""The audit's measurements of one question, and the bounds that they are held to."""

import json
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from statistics import fmean, median
from time import perf_counter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from autograder.answers import Answer, EdgeSet, Function, NodeSet, UnreadableError, YesNo
from autograder.answers.function import Behaviour, Outcome
from autograder.authoring.bank import Bank
from autograder.authoring.freezing import freeze
from autograder.grading.marking import mark_question
from autograder.grading.marks import total
from autograder.grading.reading import Reading
from autograder.question import Part, Question
from autograder.rng import Rng
from autograder.slots import Slot
from autograder.workflow.audit.guides import Guide, guess_limit, guides
from autograder.workflow.audit.shapes import shape

LEAST_CAUGHT = 0.95
LEAST_DISTINCT = 0.95
WIDEST_SPREAD = 1.5
_CONSTANTS_TRIED = 12


class Method(Struct):
    """A simulated student who uses one wrong method throughout."""

    name: str
    exposed: float
    """The share of instances on which it gives some wrong answer."""
    loses_marks: float
    score: float
    limit: float
    """The least that `loses_marks` should be."""


class Guess(Struct):
    """The best answer to give to one part without thinking about the question."""

    part: str
    answer: str
    score: float
    limit: float


class Work(Struct):
    low: int
    """The 5th percentile of the steps that a solution takes."""
    median: int
    high: int
    """The 95th."""
    histogram: list[tuple[int, int]]


class Report(Struct):
    kind: str
    options: dict[str, Any]
    questions: list[str]
    variants: int
    distinct: int
    distinct_up_to_renaming: int
    work: Work
    guesses: list[Guess]
    guides: list[Guide]
    methods: list[Method]
    draw_milliseconds: float
    unfair: list[str]
    unavoidable: list[str]
    """Bounds that are missed because the mathematics rules them out."""


def measure(bank: Bank, variants: int, slot: Slot) -> Report:
    kind, start = bank.kind(slot.kind), perf_counter()
    drafts = [kind.draft(Rng("audit", slot.stream, str(n)), slot.options) for n in range(variants)]
    milliseconds = 1000 * (perf_counter() - start) / variants
    unit = replace(slot, points=Fraction(1))
    questions = [
        freeze(draft, kind.chosen_parts(draft, slot), unit, 1, lambda section, context: [])
        for draft in drafts
    ]
    steps = sorted(draft.work for draft in drafts)
    histogram = sorted(Counter(steps).items())
    work = Work(steps[variants // 20], round(median(steps)), steps[-1 - variants // 20], histogram)
    met = [name for question in questions for part in question.parts for name in part.mistakes]
    report = Report(
        slot.kind,
        slot.options,
        [],
        variants,
        len({json.dumps(question.given) for question in questions}),
        len({shape(draft) for draft in drafts}),
        work,
        [
            _best_guess(questions, parts)
            for parts in zip(*[q.parts for q in questions], strict=False)
        ],
        guides(questions),
        [_method(name, questions) for name in dict.fromkeys([*kind.mistakes, *met])],
        round(milliseconds, 2),
        [],
        [],
    )
    # A method that these options leave no room for is not on offer.
    if slot.options or slot.parts:
        report.methods = [method for method in report.methods if method.exposed]
    if drafts[0].same_for_all:
        report.unavoidable.append("It is the same for everyone, as you wrote it.")
        return report
    for criterion, finding in _findings(report):
        if reason := kind.exempt.get(criterion):
            report.unavoidable.append(f"{finding} {reason}")
        else:
            report.unfair.append(finding)
    return report


def _method(name: str, questions: Sequence[Question]) -> Method:
    exposed, scores = 0, []
    for number, question in enumerate(questions):
        texts = [
            part.mistakes[name].values if name in part.mistakes else [part.answer.key_text()]
            for part in question.parts
        ]
        readings = [
            Reading(value=part.answer.read(choices[number % len(choices)]))
            for part, choices in zip(question.parts, texts, strict=True)
        ]
        exposed += any(name in part.mistakes for part in question.parts)
        scores.append(total(mark_question(question, readings)))
    caught, limit = fmean(score < 1 for score in scores), LEAST_CAUGHT - _no_room(name, questions)
    return Method(name, exposed / len(questions), caught, fmean(scores), limit)


def _no_room(name: str, questions: Sequence[Question]) -> float:
    """The share of instances on which a method that errs in one direction has to be right.

    A few statements must sometimes be all true, or the last could be told from the others.
    """
    verdicts = [[p for p in q.parts if isinstance(p.answer, YesNo)] for q in questions]
    misled = Counter(p.answer.key_text() for own in verdicts for p in own if name in p.mistakes)
    if not misled:
        return 0
    [(usual, _)] = misled.most_common(1)
    keys = [[part.answer.key_text() for part in own] for own in verdicts]
    return fmean(len(own) in (2, 3) and usual not in own for own in keys)


def _best_guess(questions: Sequence[Question], parts: Sequence[Part]) -> Guess:
    answers, first = [part.answer for part in parts], parts[0].answer
    keys = [
        case.expected.key_text() for a in answers if isinstance(a, Function) for case in a.cases
    ] or [answer.key_text() for answer in answers]
    # Besides the commonest keys: every node, no node, and each node alone.
    others = [str(list(first.details())), "[]", *first.details()]
    candidates = [key for key, _ in Counter(keys).most_common(_CONSTANTS_TRIED)] + others
    scores = {text: fmean(_credit(answer, text) for answer in answers) for text in candidates}
    tried = [_thoughtless(q, answer) for q, answer in zip(questions, answers, strict=True)]
    for name in tried[0]:
        scores[name] = fmean(own.get(name, 0) for own in tried)
    best = max(scores, key=scores.__getitem__)
    return Guess(parts[0].letter, best, scores[best], guess_limit(parts[0]))


def _thoughtless(question: Question, answer: Answer) -> dict[str, Fraction]:
    """What ways of answering earn that look only at the names in the question."""
    if isinstance(answer, NodeSet):
        lists = [v if isinstance(v, list) else [v] for v in question.given.values()]
        named = {
            n for n in answer.nodes for own in lists if n in own and len(own) < len(answer.nodes)
        }
        sets = {"the named nodes": named, "all but the named nodes": {*answer.nodes} - named}
        return {name: answer.mark(tuple(nodes)).credit for name, nodes in sets.items()}
    if isinstance(answer, EdgeSet):
        pairs = answer.mark(tuple(combinations(answer.nodes, 2)))
        shown = [edge for edge in question.given.get("edges", ()) if {*edge} <= {*answer.nodes}]
        return {
            "every pair": pairs.credit,
            "the graph's own edges": answer.mark(tuple(shown)).credit,
        }
    return {}


def _credit(answer: Answer, text: str) -> Fraction:
    if isinstance(answer, Function):
        return answer.mark(Behaviour((Outcome(text),) * len(answer.cases))).credit
    try:
        return answer.mark(answer.read(text)).credit
    except UnreadableError:
        return Fraction(0)


def _findings(report: Report) -> list[tuple[str, str]]:
    """Each bound that is missed, under the name by which a kind can be exempt from it."""
    findings = [
        (m.name, f"The wrong method {m.name} loses marks on only {m.loses_marks:.0%} of instances.")
        for m in report.methods
        if m.loses_marks < m.limit
    ]
    for guess in report.guesses:
        if guess.score > guess.limit:
            where = f" to ({guess.part})" if guess.part else ""
            finding = f"Always answering {guess.answer}{where} earns {guess.score:.0%}."
            findings.append((f"constant {guess.part}".strip(), finding))
    for guide in report.guides:
        if guide.score > guide.limit:
            finding = f"Answering ({guide.part}) {guide.rule} earns {guide.score:.0%}."
            findings.append((f"guide {guide.part}", finding))
    if report.distinct < LEAST_DISTINCT * report.variants:
        findings.append(
            ("distinct", f"Only {report.distinct} of {report.variants} variants differ.")
        )
    if report.work.high > WIDEST_SPREAD * report.work.low:
        findings.append(
            ("work", f"The work runs from {report.work.low} to {report.work.high} steps.")
        )
    return findings
