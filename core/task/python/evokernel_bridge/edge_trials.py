"""The trials on values that real data has: ties, masks, NaN and the like. Each is made where it can tell."""

import functools
import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from . import distributions, edge_values
from . import operator_kinds as kinds
from .errors import raise_if_passing
from .reference import Expectation, open_count
from .surveys import IndexUse, Scores, SpecialValues, Survey
from .trial_list import TrialList

_EARLIER_CALLS = 2
_MOST_SCORE = 1e5  # beyond it, rounding decides which score a softmax picks
_INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)


class EdgeTrials:
    """They start from `arguments` and `weights`, and are never stricter than `ordinary`, their answer."""

    def __init__(
        self,
        trials: TrialList,
        arguments: list[Tensor],
        weights: list[Tensor],
        ordinary: Sequence[Expectation],
    ) -> None:
        self.trials, self.instance = trials, trials.instance
        self.arguments, self.weights = arguments, weights
        self.least_kept = trials.oracle.greatest_k  # so that a top-k never has to take a masked place
        self.floors = [expectation.absolute for expectation in ordinary]
        data = [place for place in distributions.data_places(arguments) if arguments[place].numel() > 0]
        # A lone number, such as a step size, would decide every output.
        self.data = [place for place in data if arguments[place].numel() > 1] or data
        self.masks = [
            place
            for place, argument in enumerate(arguments)
            if place not in data and argument.numel() > 1 and distributions.is_mask(argument)
        ]

    def add_all(self) -> None:
        if self.data:
            self._add_far_from_zero()
            self._add_ties()
            self._add_minus_infinity()
            self._add_nan()
        if self.masks:
            self._add_masks()
        self._add_large_integers()
        if self.instance.task.evaluation_mode:
            self._add_integer_weights()
        if self.instance.changed_buffers:
            self._add_later_call()

    def _changed(self, places: Sequence[int], change: Callable[[Tensor], Tensor]) -> list[Tensor]:
        return [change(a) if place in places else a for place, a in enumerate(self.arguments)] + self.weights

    def _add(self, name: str, tensors: list[Tensor], expected: list[Expectation]) -> None:
        for expectation, floor in zip(expected, self.floors, strict=True):
            expectation.absolute = max(expectation.absolute, floor)
        self.trials.add(name, tensors, expected, edge=True)

    def _try(self, name: str, tensors: list[Tensor]) -> bool:
        """Where PyTorch gives NaN or infinity, anything passes. False if that is so of most elements."""
        if (expected := self.trials.expect(tensors, is_edge=True)) is None:
            return False
        for expectation in expected:
            expectation.leave_open(~expectation.value.isfinite())
        if 2 * open_count(expected) > sum(e.value.numel() for e in expected):
            return False
        self._add(name, tensors, expected)
        return True

    def _outputs(self, tensors: list[Tensor], survey: Survey | None = None) -> list[Tensor] | None:
        try:
            return survey.watch(self.instance, tensors) if survey else self.instance.run(tensors)
        except Exception as error:
            raise_if_passing(error)
            return None

    def _suits_infinity(self, tensors: list[Tensor]) -> bool:
        survey = SpecialValues()
        return bool(self._outputs(tensors, survey)) and survey.are_absorbed and not survey.are_summed

    def _add_far_from_zero(self) -> None:
        has_exponentials = self.trials.oracle.operators & (kinds.SOFTMAXES | {"exp", kinds.ATTENTION})
        for share in (-1, 1, -0.01, 0.01):
            tensors = self._changed(self.data, functools.partial(edge_values.far_from_zero, share=share))
            scores = Scores()
            if has_exponentials and self._outputs(tensors, scores) and scores.greatest > _MOST_SCORE:
                continue
            if self._try(f"inputs far {'above' if share > 0 else 'below'} zero", tensors):
                return

    def _add_ties(self) -> None:
        # After a product, a sample of zeros is a constant, and its norm is all rounding.
        whole_sample = not self.trials.oracle.operators & kinds.PRODUCTS

        def with_zeros(tensor: Tensor) -> Tensor:
            return edge_values.with_zero_rows(edge_values.on_a_grid(tensor, has_zeros=True), whole_sample)

        if not self._try("exact ties, halves and rows of zeros", self._changed(self.data, with_zeros)):
            self._try(
                "exact ties and halves", self._changed(self.data, lambda t: edge_values.on_a_grid(t, False))
            )

    def _add_minus_infinity(self) -> None:
        if not self.trials.oracle.operators & (kinds.SOFTMAXES | kinds.RANKINGS | {"amax", kinds.ATTENTION}):
            return
        masked = functools.partial(edge_values.with_minus_infinity, least_kept=self.least_kept)
        suited = [p for p in self.data if self._suits_infinity(self._changed([p], masked))]
        if suited:
            self._try("inputs masked with -inf", self._changed(suited[:1], masked))

    def _add_masks(self) -> None:
        def tensors_with(masked_zero: float) -> list[Tensor]:
            return self._changed(
                self.masks, lambda mask: edge_values.as_a_real_mask(mask, masked_zero, self.least_kept)
            )

        additive = tensors_with(-math.inf)
        self._try("masks that really mask", additive if self._suits_infinity(additive) else tensors_with(1))

    def _add_nan(self) -> None:
        """A NaN must reach each output that would follow a number in its place."""
        places = {id(self.arguments[p]): edge_values.places_for_nan(self.arguments[p]) for p in self.data}

        def tensors_with(spreads: float) -> list[Tensor]:
            return self._changed(self.data, lambda t: edge_values.with_values_at(t, places[id(t)], spreads))

        tensors = tensors_with(math.nan)
        survey = SpecialValues()
        reached = self._outputs(tensors, survey)
        expected = self.trials.expect(tensors, is_edge=True)
        high, low = self._outputs(tensors_with(5)), self._outputs(tensors_with(-3))
        if reached is None or expected is None or high is None or low is None:
            return
        for expectation, least, one, other, floor in zip(
            expected, reached, high, low, self.floors, strict=True
        ):
            is_nan = expectation.value.isnan()
            if one.is_floating_point() and least.shape == one.shape == other.shape == is_nan.shape:
                expectation.nan_passes = True
                follows = ~torch.isclose(one, other, expectation.relative, floor) & (one - other).isfinite()
                expectation.leave_open(is_nan & ~(follows & least.isnan()))
            if survey.may_spread:
                expectation.leave_open(~is_nan)
                expectation.tie_groups = None
        if not all(e.open is not None and e.open.all() for e in expected):
            self._add("inputs with NaN", tensors, expected)

    def _add_large_integers(self) -> None:
        integers = [
            place
            for place, argument in enumerate(self.arguments)
            if argument.dtype in _INTEGERS and place not in self.masks and argument.numel() > 0
        ]
        if not integers:
            return
        use = IndexUse(self.arguments)
        use.watch(self.instance, self.arguments + self.weights)
        if free := [place for place in integers if place not in use.counting]:
            self._try("large integers", self._changed(free, edge_values.large_integers))

    def _add_integer_weights(self) -> None:
        """A kernel may prepare them, and no other trial moves them."""
        places = distributions.integer_weight_places(self.instance)
        if not places:
            return
        tensors, count = self.arguments + self.weights, len(self.arguments)
        use = IndexUse(tensors)
        self._outputs(tensors, use)
        free = [place for place in places if count + place not in use.counting]
        # Positions and counts may have to stay in order.
        for moved in [places] if free == places or not free else [places, free]:
            weights = distributions.other_integers(self.weights, moved, free)
            if self._try("other integer weights", self.arguments + weights):
                return

    def _add_later_call(self) -> None:
        """With the state that earlier calls leave, such as a position in a cache."""
        weights, changed = list(self.weights), self.instance.changed_buffers
        for _ in range(_EARLIER_CALLS):
            if (outputs := self._outputs(self.instance.draw_arguments() + weights)) is None:
                return  # its cache is full
            for place, state in zip(changed, outputs[-len(changed) :], strict=True):
                weights[place] = state.contiguous()
        self._try("a later call", self.arguments + weights)
