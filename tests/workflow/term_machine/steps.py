"""All that can happen in a term."""

import shutil
from functools import partial

from autograder import api

from .decisions import SecondClone
from .edits import Edits
from .start import need, step


class Steps(Edits, SecondClone):
    @step()
    def erase(self):
        course = self.course
        student = self.pick(course.gone + course.enrolled * (len(course.enrolled) > 2))
        self.say(f"erase {student}")
        self.run(partial(api.erase, self.open(), student.id), *self.assignments)
        (course.gone if student in course.gone else course.enrolled).remove(student)
        for assignment in self.assignments:
            assignment.erase(student)
        self.saved.update(self.assignments)

    @step()
    def rename(self):
        assignment, name = self.pick(self.assignments), f"task{next(self.numbers)}"
        self.say(f"rename {assignment.name} {name}")
        api.rename(self.real(assignment), name)
        assignment.name = name
        self.touch(assignment)

    @step()
    def delete_caches(self):
        self.say("delete the caches")
        shutil.rmtree(self.root / ".cache")
        self.touch(*self.assignments)

    @step()
    def delete_results(self):
        # Without the old results, nothing could list what an edit changes.
        need(not self.was_waiting)
        self.say("delete the results")
        shutil.rmtree(self.root / "results")
        self.touch(*self.assignments)
