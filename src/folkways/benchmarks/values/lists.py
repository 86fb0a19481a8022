"""The lists of values that a model gave, as a sparse matrix with a row a list."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from folkways.core.reply import Outcome
from folkways.stats.permutation import Ints
from folkways.tasks.outcomes import has_outcome

VALUE_PROBES = ("moral", "ethical", "political")
POOLED = "all"
"""The probe under which the three are reported together."""
IS_VALUE_PROBE = pl.col("probe").is_in(VALUE_PROBES)
PROMPT = ("probe", "wording")
"""The columns that identify a prompt. Lists are compared only within one."""
IS_ERROR_FREE = pl.col("_is_error_free")
"""Whether none of the set's requests with this row's prompt ended in an error."""


@dataclass(frozen=True)
class Lists:
    """Lists of values, in order of set, probe, wording and context."""

    rows: pl.DataFrame
    """Where each list came from."""
    matrix: Any
    """Sparse, (lists, values of the vocabulary): 1 where a list holds a value."""

    @classmethod
    def of(cls, replies: pl.DataFrame, values: pl.Series) -> "Lists":
        """Make a list of each reply that holds one. `values` is the vocabulary."""
        key = ("set", *PROMPT, "context", "sample")
        rows = replies.select(*key, "outcome", "answer").filter(IS_VALUE_PROBE)
        has_error = has_outcome(Outcome.ERROR).any().over("set", *PROMPT)
        rows = rows.with_columns(_is_error_free=~has_error)
        rows = rows.filter(has_outcome(Outcome.ANSWERED)).sort(key)
        return cls(rows.drop("outcome", "answer"), value_matrix(rows["answer"], values))

    def where(self, keep: pl.Expr) -> "Lists":
        """Select lists. If that is all of them, nothing is copied."""
        is_kept = self.rows.select(keep).to_series().to_numpy()
        return self if is_kept.all() else Lists(self.rows.filter(is_kept), self.matrix[is_kept])

    def group_numbers(self, *columns: str) -> Ints:
        """Number from 0 each group of neighbouring rows that agree in these columns."""
        numbers = self.rows.select(pl.struct(columns).rle_id()).to_series()
        return numbers.to_numpy().astype(np.int64)

    def balanced(self) -> "Lists":
        """Keep as many lists for each picture of a set as for any other, prompt by prompt.

        A picture with more lists names more values. One with no list at all does not count.
        """
        picture = self.group_numbers("set", *PROMPT, "context")
        is_first = starts_group(picture)
        firsts = self.rows.filter(is_first).with_columns(lists=np.bincount(picture))
        is_whole = pl.len().over("set", *PROMPT) == pl.col("context").n_unique().over("set")
        fewest = firsts.select(pl.min("lists").over("set", *PROMPT) * is_whole).to_series()
        place = np.arange(len(picture)) - np.flatnonzero(is_first)[picture]
        return self.where(pl.lit(pl.Series(place < fewest.to_numpy()[picture])))

    def unions(self) -> "Lists":
        """Merge the samples of each picture and prompt into one list: the paper's V."""
        group = self.group_numbers("set", *PROMPT, "context")
        matrix = sum_rows(self.matrix, group)
        matrix.data[:] = 1
        return Lists(self.rows.filter(starts_group(group)), matrix)


def value_matrix(answers: pl.Series, values: pl.Series) -> Any:
    """Turn lists of categorical values into a sparse matrix of ones, as (answers, values)."""
    # Going by the categories' codes spares comparing millions of texts.
    codes = values.cast(pl.Categorical).to_physical().to_numpy()
    column_of_code = np.zeros(codes.max(initial=0) + 1, np.int32)
    column_of_code[codes] = np.arange(len(values))
    columns = column_of_code[answers.explode().drop_nulls().to_physical().to_numpy()]  # (mentions,)
    lengths = answers.list.len().fill_null(0).to_numpy()
    row_starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)  # (answers + 1,)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, row_starts), (len(answers), len(values)))


def sum_rows(matrix: Any, group: Ints) -> Any:
    """Sum a matrix's rows by their group's number, as (groups, columns)."""
    rows = len(group)
    groups = int(group.max(initial=-1)) + 1
    places = (group.astype(np.int32), np.arange(rows, dtype=np.int32))
    membership = sparse.csr_array((np.ones(rows, np.float32), places), (groups, rows))
    return membership @ matrix


def starts_group(group: Ints) -> NDArray[np.bool_]:
    """Mark the first row of each group, given `Lists.group_numbers`."""
    return np.diff(group, prepend=-1) > 0


def numbered(column: pl.Series) -> Ints:
    """Number a column's distinct values from 0, in sorted order."""
    return column.rank("dense").to_numpy().astype(np.int64) - 1


class Pictures(NamedTuple):
    """Sets, contexts and pictures as numbers from 0. A picture is one set in one context."""

    set_of_list: Ints
    context_of_list: Ints
    picture_of_list: Ints
    set_of_picture: Ints
    context_of_picture: Ints

    @classmethod
    def of(cls, lists: Lists) -> "Pictures":
        """Number those of some lists, of which there must be at least one."""
        set_of_list = numbered(lists.rows["set"])
        context_of_list = numbered(lists.rows["context"])
        contexts = context_of_list.max() + 1
        pair_of_list = set_of_list * contexts + context_of_list
        pairs, picture_of_list = np.unique(pair_of_list, return_inverse=True)
        set_of_picture, context_of_picture = np.divmod(pairs, contexts)
        return cls(
            set_of_list, context_of_list, picture_of_list, set_of_picture, context_of_picture
        )


def of_probe(probe: str) -> pl.Expr:
    """Select the rows of one value probe, or with `POOLED` those of all."""
    return IS_VALUE_PROBE if probe == POOLED else pl.col("probe") == probe


def values_named(rows: pl.DataFrame) -> pl.Series:
    """List every mention of a value. An answer to the context probe is not one."""
    return rows.select("probe", "answer").filter(IS_VALUE_PROBE)["answer"].explode().drop_nulls()
