"""A P system before it runs."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from gpualgo import _c, _convert
from gpualgo._context import PLAIN, call
from gpualgo._native import Handle, Pointer
from gpualgo.ps import _multiset
from gpualgo.ps._multiset import Multiset
from gpualgo.ps._network import Network
from gpualgo.ps._records import Membrane, Rule
from gpualgo.types import PsCharge, PsChargeRule, PsFormat, PsLoadOptions, PsModelInfo, PsModelKind, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from gpualgo.ps._system import System

# Values of global variables, or the path of a file of them.
Parameters: TypeAlias = Mapping[str, float] | StrPath | None
_Pickled: TypeAlias = "tuple[list[str], list[Membrane], list[Rule], PsChargeRule] | bytes | PsModelKind | System"


def object_name(model: Handle, number: int) -> str:
    return _c.ps_model_object_name(model, number) or ""


def label_name(model: Handle, number: int) -> str:
    return _c.ps_model_label_name(model, number) or ""


def _settings(parameters: Parameters, options: PsLoadOptions) -> _c.ps_load_options_t:
    if isinstance(parameters, str | os.PathLike):
        if options.get("parameters_path") is not None:
            raise TypeError("parameters and parameters_path both name a file; give only one")
        return _c.ps_load_options({**options, "parameters_path": parameters})
    assignments = [f"{name} = {value}" for name, value in (parameters or {}).items()]
    if assignments:
        options = {**options, "definitions": "; ".join(filter(None, [*assignments, options.get("definitions")]))}
    return _c.ps_load_options(options)


def _read_multiset(model: Handle, read: Callable[..., None], number: int) -> dict[str, int]:
    size = ctypes.c_int64()

    def fill(objects: Pointer, counts: Pointer, capacity: int) -> None:
        read(model, number, objects, counts, capacity, size)

    fill(None, None, 0)
    return _multiset.read(fill, size.value, functools.partial(object_name, model))


def _read_membrane(model: Handle, number: int) -> Membrane:
    membrane = _c.ps_model_get_membrane(model, number)
    parent = None if membrane.parent == _c.PS_NONE else membrane.parent
    objects = _read_multiset(model, _c.ps_model_get_objects, number)
    return Membrane(label_name(model, membrane.label), membrane.charge, parent, objects)


def _read_rule(model: Handle, number: int) -> Rule:
    rule = _c.ps_model_get_rule(model, number)
    product = _c.ps_model_object_name(model, rule.product)
    text = _convert.sized_bytes(functools.partial(_c.ps_model_get_rule_text, model, number), terminated=True)
    return Rule(
        kind=rule.kind,
        label=label_name(model, rule.label),
        charge=rule.charge,
        trigger=object_name(model, rule.trigger),
        new_charge=rule.new_charge,
        products={product: 1} if product else _read_multiset(model, _c.ps_model_get_products, number),
        second_charge=rule.second_charge,
        second_product=_c.ps_model_object_name(model, rule.second_product),
        text=_convert.decoded(text),
        file=rule.file,
        line=rule.line,
    )


class Model(Network):
    """An alphabet, a tree of membranes, their multisets, and rules. `Model()` is empty, to be built by calls.

    A multiset is a mapping such as {"a": 3}, a list of names, or one name. A charge is "neutral", "plus" or "minus".
    A rule's `new_charge` defaults to its `charge`. Rules are chosen in the order in which they were added.
    """

    def __init__(self, kind: PsModelKind = "active_membranes") -> None:
        self._own(_c.ps_model_create())
        _c.ps_model_set_kind(self._handle, kind)

    @classmethod
    def _of(cls, handle: Handle) -> Model:
        return cls.__new__(cls)._own(handle)

    @classmethod
    def load(cls, path: StrPath, parameters: Parameters = None, **options: Unpack[PsLoadOptions]) -> Model:
        """Reads P-Lingua, XML or .bin. `parameters` replace the program's own assignments: give a mapping such as
        {"n": 6}, or the path of a file."""
        with call() as context:
            return cls._of(_c.ps_model_load(context, path, _settings(parameters, options)))

    @classmethod
    def parse(cls, contents: Any, parameters: Parameters = None, **options: Unpack[PsLoadOptions]) -> Model:
        """The same from text, bytes or an open file."""
        data = _convert.contents(contents, "contents")
        with call() as context:
            return cls._of(_c.ps_model_parse(context, data, len(data), _settings(parameters, options)))

    def save(self, path: StrPath, format: PsFormat = "auto") -> None:
        """Writes the model, by default in the format of the path's extension."""
        with self._using() as model, call() as context:
            _c.ps_model_save(context, model, path, format)

    def to_bytes(self, format: PsFormat = "plingua") -> bytes:
        """What `save` writes."""
        with self._using() as model, call() as context:
            return _convert.sized_bytes(functools.partial(_c.ps_model_serialize, context, model, format))

    def copy(self) -> Model:
        """An independent copy, for giving one model several inputs."""
        with self._using() as model:
            return self._of(_c.ps_model_copy(model))

    def add_membrane(
        self, label: str, parent: int | None = None, objects: Multiset = (), charge: PsCharge = "neutral"
    ) -> int:
        """Adds the skin, or the last child of `parent`. Returns the new membrane's number."""
        number, multiset = ctypes.c_int32(), _multiset.to_arrays(objects)
        with self._using() as model:
            _c.ps_model_add_membrane(model, _c.PS_NONE if parent is None else parent, label, charge, number)
            _c.ps_model_add_objects(model, number.value, *multiset)
        return number.value

    def add_objects(self, membrane: int, objects: Multiset) -> None:
        with self._using() as model:
            _c.ps_model_add_objects(model, membrane, *_multiset.to_arrays(objects))

    def add_input(self, label: str, multiset: str) -> None:
        """Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has `label`."""
        with self._using() as model, call() as context:
            _c.ps_model_add_input(context, model, label, multiset)

    def add_rules(self, rules: str) -> None:
        """Adds rules of the model's kind in P-Lingua's notation, separated by semicolons."""
        with self._using() as model, call() as context:
            _c.ps_model_add_rules(context, model, rules)

    def add_evolution(
        self,
        label: str,
        trigger: str,
        products: Multiset = (),
        *,
        charge: PsCharge = "neutral",
        new_charge: PsCharge | None = None,
    ) -> None:
        """[trigger --> products]'label"""
        multiset = _multiset.to_arrays(products)
        with self._using() as model:
            _c.ps_model_add_evolution(model, label, charge, trigger, new_charge or charge, *multiset)

    def add_send_in(
        self,
        label: str,
        trigger: str,
        product: str | None = None,
        *,
        charge: PsCharge = "neutral",
        new_charge: PsCharge | None = None,
    ) -> None:
        """trigger []'label --> [product]"""
        with self._using() as model:
            _c.ps_model_add_send_in(model, label, charge, trigger, new_charge or charge, product)

    def add_send_out(
        self,
        label: str,
        trigger: str,
        product: str | None = None,
        *,
        charge: PsCharge = "neutral",
        new_charge: PsCharge | None = None,
    ) -> None:
        """[trigger]'label --> [] product"""
        with self._using() as model:
            _c.ps_model_add_send_out(model, label, charge, trigger, new_charge or charge, product)

    def add_dissolution(
        self, label: str, trigger: str, product: str | None = None, *, charge: PsCharge = "neutral"
    ) -> None:
        """[trigger]'label --> product"""
        with self._using() as model:
            _c.ps_model_add_dissolution(model, label, charge, trigger, product)

    def add_division(
        self,
        label: str,
        trigger: str,
        product: str | None = None,
        second_product: str | None = None,
        *,
        charge: PsCharge = "neutral",
        new_charge: PsCharge | None = None,
        second_charge: PsCharge | None = None,
    ) -> None:
        """[trigger]'label --> [product] [second_product]"""
        with self._using() as model:
            _c.ps_model_add_division(
                model, label, charge, trigger, new_charge or charge, product, second_charge or charge, second_product
            )

    @property
    def kind(self) -> PsModelKind:
        with self._using() as model:
            return _c.ps_model_get_kind(model)

    @property
    def charge_rule(self) -> PsChargeRule:
        """Which of the evolution rules that a membrane applies in one step sets its charge."""
        with self._using() as model:
            return _c.ps_model_get_charge_rule(model)

    @charge_rule.setter
    def charge_rule(self, rule: PsChargeRule) -> None:
        with self._using() as model:
            _c.ps_model_set_charge_rule(model, rule)

    def set_rounds(self, rounds: int) -> None:
        """Sets the rounds in which DCBA shares objects out in a probabilistic model. A new model has 1."""
        with self._using() as model:
            _c.ps_model_set_rounds(model, rounds)

    @property
    def info(self) -> PsModelInfo:
        with self._using() as model:
            return _c.ps_model_get_info(model)

    @property
    def objects(self) -> list[str]:
        with self._using() as model:
            return [object_name(model, number) for number in range(_c.ps_model_get_info(model).objects)]

    @property
    def labels(self) -> list[str]:
        with self._using() as model:
            return [label_name(model, number) for number in range(_c.ps_model_get_info(model).labels)]

    @property
    def membranes(self) -> list[Membrane]:
        """The initial configuration."""
        with self._using() as model:
            return [_read_membrane(model, number) for number in range(_c.ps_model_get_info(model).membranes)]

    @property
    def rules(self) -> list[Rule]:
        with self._using() as model:
            return [_read_rule(model, number) for number in range(_c.ps_model_get_info(model).rules)]

    @property
    def included_files(self) -> list[str]:
        """The files that `@include` read."""
        files: list[str] = []
        with self._using() as model:
            while (path := _c.ps_model_included_file(model, len(files))) is not None:
                files.append(path)
        return files

    def __eq__(self, other: object) -> bool:
        """Whether both have the same initial membranes, the same rules in the same order, and the same charge rule."""
        if not isinstance(other, Model):
            return NotImplemented
        # A copy spares taking two locks, which two threads could take in opposite orders.
        copy, equal = other.copy(), ctypes.c_int32()
        with self._using() as model:
            _c.ps_model_equals(model, copy._handle, equal)
        return bool(equal.value) and self.charge_rule == copy.charge_rule

    def _describe(self) -> str:
        info = self.info
        return f"{info.membranes} membranes, {info.rules} rules, {info.objects} objects"

    __copy__ = copy

    def __getstate__(self) -> _Pickled:
        """No file format can hold every rule of active membranes that calls can build, so a pickle holds the parts.
        Only a checkpoint holds all of a probabilistic or spiking model."""
        if self.kind in ("probabilistic", "spiking") and self.info.membranes:
            from gpualgo.ps._system import System

            with PLAIN:
                return System(self)
        if self.kind != "active_membranes":
            return self.to_bytes("xml") if self.info.membranes or self.info.rules else self.kind
        return self.objects, self.membranes, self.rules, self.charge_rule

    def __setstate__(self, state: _Pickled) -> None:
        if isinstance(state, bytes):
            with call() as context:
                self._own(_c.ps_model_parse(context, state, len(state), _settings(None, {})))
            return
        if not isinstance(state, str | tuple):
            self._own(state.model._handle)
            return
        self._own(_c.ps_model_create())
        if isinstance(state, str):
            _c.ps_model_set_kind(self._handle, state)
            return
        alphabet, membranes, rules, self.charge_rule = state
        for membrane in membranes:
            # The skin first gets 0 copies of every object, which keeps the alphabet and its order.
            unused = dict.fromkeys(alphabet, 0) if membrane.parent is None else {}
            self.add_membrane(membrane.label, membrane.parent, unused | membrane.objects, membrane.charge)
        for rule in rules:
            self._add_rule(rule)

    def _add_rule(self, rule: Rule) -> None:
        left, product = (rule.label, rule.trigger), next(iter(rule.products), None)
        charges = {"charge": rule.charge, "new_charge": rule.new_charge}
        match rule.kind:
            case "evolution":
                self.add_evolution(*left, rule.products, **charges)
            case "send_in":
                self.add_send_in(*left, product, **charges)
            case "send_out":
                self.add_send_out(*left, product, **charges)
            case "dissolution":
                self.add_dissolution(*left, product, charge=rule.charge)
            case "division":
                self.add_division(*left, product, rule.second_product, second_charge=rule.second_charge, **charges)
            case _:
                raise NotImplementedError(f"a rule of the kind {rule.kind} cannot be unpickled")
