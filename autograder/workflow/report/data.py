"""What a report says, as plain data. A share runs from 0 to 1."""

from datetime import datetime

from msgspec import Struct

from autograder.document import Document
from autograder.workflow.results.saved import Unmatched


class Distribution(Struct):
    """Of the shares that graded students earned, before any late penalty."""

    students: int
    mean: float
    quartiles: list[float]
    tenths: list[int]
    """The students in each. The last includes full marks."""


class Item(Struct):
    """A question or a part, over the students for whom it is marked and counts."""

    name: str
    kind: str
    students: int
    mean: float | None
    """The share of its points that they earned: the lower, the harder."""
    discrimination: float | None
    """Its correlation with the rest. None with too few students, or if either does not vary."""
    blank: int
    in_review: int
    dropped: int
    credited: int

    @property
    def is_waiting(self) -> bool:
        """Blanks are marked at once, so until most answers are, the mean is too low."""
        return self.in_review > self.students - self.blank


class QuestionItem(Item):
    identity: str
    """Its permanent id."""
    current: bool
    """False if only replaced variants have it."""
    parts: list[Item]
    text: str = ""
    """Of a question that the instructor wrote."""


class Example(Struct):
    part: str
    question: Document
    prompt: Document
    answer: str
    key: str
    explanation: Document


class CommonMistake(Struct):
    kind: str
    name: str
    questions: list[str]
    students: int
    """Those for whom it alone explains an answer."""
    tied: int
    """Others, whose answer another mistake explains as well."""
    out_of: int
    """Those who answered a part on which it would show."""
    by_question: dict[str, int]
    """The `students` of each question."""
    example: Example | None = None


class Group(Struct):
    name: str
    students: int
    mean: float


class Comparison(Struct):
    of: str
    """A question, or `total`."""
    between: str
    """`versions` or `kinds`."""
    groups: list[Group]
    chance: float | None
    """Of so large a difference in any of the report's comparisons. None with too few students."""
    differs: bool


class Match(Struct):
    part: str
    answer: str
    variants: int
    """How many have this key."""


class Copying(Struct):
    student: str
    sources: list[str]
    """The students whose keys these are; several if they fit equally well."""
    matches: list[Match]
    chance: float
    """That some pair in an honest class would match as well."""


class OtherVersion(Struct):
    student: str
    own: str
    other: str
    matches: list[Match]


class Waiting(Struct):
    student: str
    points: float
    note: str


class Late(Struct):
    student: str
    handed_in: datetime | None
    penalty: float


class ClassReport(Struct):
    assignment: str
    course: str
    title: str
    statuses: dict[str, int]
    distribution: Distribution | None
    questions: list[QuestionItem]
    mistakes: list[CommonMistake]
    """The commonest first."""
    versions: list[str]
    """Empty if students have variants of their own."""
    comparisons: list[Comparison]
    pairs_compared: int
    copying: list[Copying]
    other_version: list[OtherVersion]
    review: list[Waiting]
    unmatched: list[Unmatched]
    late: list[Late]
    names: dict[str, str]
    """Of the students that the lists mention."""

    def commonest_mistake(self, question: str) -> CommonMistake | None:
        made = [mistake for mistake in self.mistakes if mistake.by_question.get(question)]
        return max(made, key=lambda mistake: mistake.by_question[question], default=None)
