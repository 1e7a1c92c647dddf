"""Makes of a reference and its example what the engine is given: a formula, keywords, and what the workers need."""

import dataclasses
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from ulpgate import _native
from ulpgate._errors import UsageError
from ulpgate._options import REFERENCE_KEYWORDS, Options
from ulpgate._pickling import pickled
from ulpgate._reference.adapter import Terms
from ulpgate._reference.calling import Calling, calling_in
from ulpgate._reference.declarations import Declarations
from ulpgate._reference.example import Example
from ulpgate._reference.invocation import Invocation
from ulpgate._reference.noise import Arithmetic
from ulpgate._reference.running import Running, formula_of_runs
from ulpgate._reference.sizes import Sizes
from ulpgate._reference.tracing import Stopped, making, trace_reference
from ulpgate._reference.wording import for_a_reference
from ulpgate._reference.writing import Writer
from ulpgate._report import Report
from ulpgate._timing import first_decline

Function = Callable[..., object]
ARITHMETIC = ("compute", "operands", "accumulate")
TOO_DEAR = "exact values on a call as large as the example would take too long"


@dataclass
class Subject:
    name: str
    formula: str
    calling: Calling
    reference: Function | None
    options: Options
    """Without the keywords that only a reference has."""
    notes: list[str] = field(default_factory=list)
    cost: list[dict[str, Any]] = field(default_factory=list)
    like: Any = None

    def terms(self) -> Terms:
        named: Any = self.options.get("at", ())
        return Terms(pickled(self.calling), None if self.reference is None else pickled(self.reference), named)

    def terms_of_runs(self, format: str) -> Terms:
        """Each run has copies of its own."""
        calling = dataclasses.replace(
            self.calling, scratch=[name for name in self.calling.scratch if name in self.calling.gradients]
        )
        return Terms(pickled(calling), None, arithmetic=Arithmetic(format, **calling.arithmetic))

    def running(self) -> dict[str, Any]:
        return {"formula": formula_of_runs(self.formula), "cost": self.cost}

    def worded(self, report: Report, logs: Path) -> Report:
        origin = {"reference": self.reference, "like": self.like, "device": self.options.get("device")}
        return for_a_reference(report, self.calling, origin, first_decline(logs))


def _example_of(reference: Function, options: Options, kernel: Function) -> Example:
    if "like" not in options:
        raise UsageError("a function as the reference needs example arguments, as in like=(x, weight, 1e-6)")
    example = Example(reference, options["like"], kernel)
    example.name_sizes(options.get("axes", {}))
    return example


def _named_shapes(head: Declarations, options: Options) -> list[dict[str, int]]:
    """The example's, as far as `sizes` allows, and those of `at`."""
    own = head.example_shape
    for name, given in options["sizes"].items():
        least, most = given if isinstance(given, tuple | list) else (given, given)
        own[name] = min(max(own[name], least), own[name] if most is None else most)
    at: Any = options.get("at", [])
    shapes = list(at) if isinstance(at, list | tuple) else [at]
    if not all(isinstance(shape, Mapping) for shape in shapes):
        raise UsageError(f"at takes the sizes by name, as in [{{'n': 4096}}], and got {at!r}")
    others = [
        own | {key: value for name, size in shape.items() for key, value in head.size_named(name, size).items()}
        for shape in shapes
    ]
    return others if "inputs" in options else [own, *others]


def _engine_options(example: Example, head: Declarations, given: Options) -> Options:
    options = cast(Options, {key: value for key, value in given.items() if key not in (*REFERENCE_KEYWORDS, "types")})
    if options.setdefault("arrays", cast(Any, example.calling.arrays)) != example.calling.arrays:
        raise UsageError(f"the kernel gets arrays of the example's framework, which is {example.calling.arrays}")
    options.setdefault("device", example.device)
    options["format"] = head.format
    options["sizes"] = {
        key: value
        for name, size in given.get("sizes", {}).items()
        for key, value in head.size_named(name, size).items()
    }
    options["at"] = _named_shapes(head, options)
    return options


def _set_scratch(calling: Calling, inputs: list[str], given: Any) -> None:
    seeds = [calling.gradients[name] for name in calling.returns if name in calling.gradients]
    names = [*inputs, *seeds] if given is True else [given] if isinstance(given, str) else list(given or ())
    if unknown := set(names) - {*inputs, *seeds}:
        raise UsageError(f"scratch names '{min(unknown)}', and the kernel gets {', '.join([*inputs, *seeds])}")
    calling.scratch = list(dict.fromkeys([*calling.scratch, *names]))


def _can_follow(formula: str, shape: Mapping[str, int]) -> bool:
    return bool(_native.ask("ulpgate_can_follow", formula, json.dumps(shape)))


def _traced(example: Example, sizes: Sizes, options: Options) -> tuple[Declarations, str]:
    """Raises Stopped."""
    wanted = example.differentiated(options.get("backward", False))
    traced = trace_reference(example, sizes, wanted)
    with making(traced.trace):
        writer = Writer(example, traced, options)
        _set_scratch(example.calling, [one.name for one in example.inputs], options.get("scratch"))
        return writer.head, writer.text()


def formula_for(reference: Function, options: Options) -> str:
    example = _example_of(reference, options, reference)
    try:
        head, formula = _traced(example, Sizes(example.named_sizes), options)
    except Stopped as stop:
        raise UsageError(f"the reference cannot be traced, since {stop}. `verify` still judges by it") from stop
    _can_follow(formula, head.example_shape)
    return formula


def _name_of(reference: Function) -> str:
    name = getattr(reference, "__name__", type(reference).__name__)
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else "reference"


def _by_formula(example: Example, sizes: Sizes, given: Options) -> Subject:
    """Raises Stopped."""
    head, formula = _traced(example, sizes, given)
    options = _engine_options(example, head, given)
    try:
        is_followed = all(_can_follow(formula, shape) for shape in options["at"])  # type: ignore[arg-type]
    except UsageError as error:
        raise Stopped(f"its formula is refused ({str(error).splitlines()[0]})") from error
    if not is_followed:
        raise Stopped(TOO_DEAR)
    return Subject(_name_of(example.reference), formula, example.calling, example.reference, options, head.notes())


def _by_runs(example: Example, sizes: Sizes, reason: str, given: Options) -> Subject:
    running = Running(example, sizes, example.differentiated(given.get("backward", False)), given)
    head, calling = running.head, example.calling
    calling.untraced = reason
    _set_scratch(calling, [one.name for one in example.inputs], given.get("scratch"))
    options = _engine_options(example, head, given)
    # The perturbed runs follow these keywords, so the engine does not get them.
    calling.arithmetic = {key: cast(dict[str, str], options).pop(key) for key in ARITHMETIC if key in options}
    note = (
        f"the reference was not traced, since {reason}. Its values come of a run in {running.wider}, whose own error is "
        "not bounded, and its tolerance of perturbed runs"
    )
    subject = Subject(
        _name_of(example.reference), running.text(), calling, example.reference, options, [note, *head.notes()]
    )
    subject.cost = running.cost()
    return subject


def subject_for(kernel: Function, reference: Function, options: Options) -> Subject:
    example = _example_of(reference, options, kernel)
    sizes, (names, calling) = Sizes(example.named_sizes), (set(example.names), dataclasses.asdict(example.calling))
    try:
        subject = _by_formula(example, sizes, options)
    except Stopped as stop:
        # A formula that was written and refused has taken names.
        example.names.intersection_update(names)
        example.calling = dataclasses.replace(
            example.calling, **{key: calling[key] for key in calling if key not in ("arguments", "keywords")}
        )
        subject = _by_runs(example, sizes, str(stop), options)
    subject.like = options["like"]
    for function in (kernel, *filter(None, [options.get("against")])):
        Invocation(function, subject.calling)
    return subject


def subject_of_text(
    kernel: Function, name: str, formula: str, reference: Function | None, given: Options
) -> Subject | None:
    """For a formula that a reference has given. None for any other."""
    if (calling := calling_in(formula)) is None:
        if reference is not None:
            raise UsageError("this case came of a formula, so it takes no reference")
        return None
    options = cast(Options, {key: value for key, value in given.items() if key not in REFERENCE_KEYWORDS})
    options.setdefault("arrays", cast(Any, calling.arrays))
    if reference is not None and "like" in given:
        own = Example(reference, given["like"]).calling
        calling.arguments, calling.keywords = own.arguments, own.keywords
    if not calling.is_whole:
        raise UsageError("the kernel takes an argument that a case cannot hold; give `reference` and `like` again")
    if calling.untraced and reference is None:
        raise UsageError(f"this case has no formula, since {calling.untraced}; give `reference` again")
    _set_scratch(calling, re.findall(r"^in (\w+)", formula, re.MULTILINE), given.get("scratch"))
    Invocation(kernel, calling)
    return Subject(name, formula, calling, reference, options, like=given.get("like"))
