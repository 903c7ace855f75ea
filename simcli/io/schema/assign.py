"""The role and type of each column of a wide table: first what the options say, then the guesses."""

from simcli.errors import SimcliError
from simcli.io import vocabulary
from simcli.io.column import Column
from simcli.io.column_names import find_columns, is_none
from simcli.io.options import LabelNeed, ReadOptions
from simcli.io.parallel import for_each
from simcli.io.schema.identifiers import CODES, COUNTER, HEADER, NAMES, ROW_NAMES, id_roles
from simcli.io.schema.matrix import matrix_roles
from simcli.io.schema.metadata import metadata_roles
from simcli.io.schema.roles import Role, Roles, chosen
from simcli.io.schema.target import guessed_label, has_no_classes, is_plain_label, named_label
from simcli.io.schema.types.base import Category, ColumnType, Number, Text, Tick
from simcli.io.schema.types.declared import declared_types
from simcli.io.schema.types.detect import find_type
from simcli.io.schema.types.places import find_coordinates
from simcli.io.schema.types.units import find_measure
from simcli.io.table import Table

BESIDE_VECTORS = "only the vectors or bits are compared; --columns brings it back"
BESIDE_MATRIX = "no part of the matrix"


def wide_roles(table: Table, options: ReadOptions, need: LabelNeed) -> Roles:
    return _Assignment(table, options, need).settle()


def _is_ticked(column: Column, type_: ColumnType) -> bool:
    return (
        isinstance(type_, Category)
        and column.is_text
        and len(column.words.levels) == 2
        and "" in column.words.levels
    )


class _Assignment:
    """Each step gives roles to some of the columns that have none yet."""

    def __init__(self, table: Table, options: ReadOptions, need: LabelNeed) -> None:
        self.table, self.options, self.need = table, options, need
        self.roles: dict[int, Role] = {}
        self.declared = declared_types(table, options.type)
        self.types = dict(self.declared)
        self.asked = find_columns(options.columns, table.names, "--columns", table.source)
        self.group = chosen(table, "--group", options.group)

    def settle(self) -> Roles:
        table, columns = self.table, self.table.columns
        self._follow_options()
        for_each(lambda at: columns[at].is_text, self._open(), len(table))
        matrix = matrix_roles(table) if table.guess and not (self.asked or self.declared) else {}
        self.roles = matrix | self.roles
        if table.guess:
            self.roles |= metadata_roles(table, [at for at in self._open() if at not in self.declared])
        if self._seeks_label() and (named := named_label(table, self._open(), self.need)):
            self.roles[named[0]] = Role("label", named[1])
        if table.guess and not is_none(self.options.id):
            self._find_ids()
            self._name_rows_by_label()
        if matrix:
            self._finish_matrix()
        elif self._seeks_label() and table.guess:
            guessed = guessed_label(table, self._types_of(self._open()), self.need, bool(self.asked))
            self.roles |= {guessed[0]: Role("label", guessed[1])} if guessed else {}
        self._find_features()
        self._compare_names()
        for at in self._holders("label"):
            if columns[at].wordy is not None and not columns[at].nominal and self.need != "required":
                self.roles[at] = self.roles[at]._replace(type=find_measure(columns[at]))
        return [self.roles[at] for at in range(len(columns))]

    def _open(self) -> list[int]:
        return [at for at in range(len(self.table.columns)) if at not in self.roles]

    def _holders(self, name: str) -> list[int]:
        return sorted(at for at, role in self.roles.items() if role.name == name)

    def _seeks_label(self) -> bool:
        return self.options.label is None and not self._holders("label")

    def _types_of(self, positions: list[int]) -> dict[int, ColumnType]:
        for at in positions:
            if at not in self.types:
                self.types[at] = find_type(self.table.columns[at])
        return {at: self.types[at] for at in positions}

    def _follow_options(self) -> None:
        table, options = self.table, self.options
        ignored = find_columns(options.ignore, table.names, "--ignore", table.source)
        self.roles |= dict.fromkeys(ignored, Role("ignored", "--ignore"))
        label, id_ = chosen(table, "--label", options.label), chosen(table, "--id", options.id)
        if label is not None and label == id_:
            raise SimcliError("--id and --label name the same column.")
        for at, name in ((self.group, "group"), (id_, "id"), (label, "label")):
            if at is not None:
                self.roles[at] = Role(name, f"--{name}")
        for at in self.asked:
            self.roles.setdefault(at, Role("feature", "--columns"))

    def _find_ids(self) -> None:
        """A column of names may give the ids even if an option makes it a feature."""
        columns, has_ids = self.table.columns, bool(self._holders("id")) or self.table.ids is not None
        wanted = {*self._holders("feature"), *self.declared}
        wanted -= {*self._holders("ignored"), *self._holders("label")}
        named = [at for at in wanted if columns[at].is_text and not has_ids]
        among = sorted({*self._open(), *self._holders("group")} - wanted | {*named})
        for at, role in id_roles(self.table, self._types_of(among), has_ids).items():
            if at not in wanted or (role.name == "id" and self.types[at].name in ("text", "category")):
                self.roles[at] = role

    def _name_rows_by_label(self) -> None:
        """A label that never repeats names the rows, if they have nothing better than their numbers."""
        table, ids = self.table, self._holders("id")
        if table.ids is not None or any(self.roles[at].why != COUNTER for at in ids):
            return
        for at in self._holders("label"):
            if self.roles[at].why != HEADER or not has_no_classes(table, at) or self._needs_as_label(at):
                continue
            if (role := id_roles(table, self._types_of([at]), has_ids=False).get(at)) and role.name == "id":
                self.roles |= dict.fromkeys(ids, Role("ignored", COUNTER)) | {at: role}

    def _needs_as_label(self, at: int) -> bool:
        """One example of each class is enough to classify by, so only other words displace it."""
        if self.need != "required":
            return False
        if is_plain_label(self.table.names[at]):
            return True
        other = guessed_label(self.table, self._types_of(self._open()), self.need, bool(self.asked))
        return other is None or not self.table.columns[other[0]].is_text

    def _finish_matrix(self) -> None:
        for at in self._open():
            is_label = self._seeks_label() and (self.table.columns[at].is_text or self.need != "optional")
            self.roles[at] = Role("label", "beside a matrix") if is_label else Role("ignored", BESIDE_MATRIX)

    def _find_features(self) -> None:
        table = self.table
        may_be_padded = table.guess and table.ids is None and not (table.named or table.as_given)
        for at in self._open():
            if self.asked:
                self.roles[at] = Role("ignored", "not in --columns")
            elif may_be_padded and table.columns[at].is_blank():
                self.roles[at] = Role("ignored", "it is empty")
            else:
                self.roles[at] = Role("feature", "--type" if at in self.declared else "its cells")
        types = self._types_of([at for at in self._holders("feature") if self.roles[at].type is None])
        types |= self._types_in_context({at: each for at, each in types.items() if at not in self.declared})
        vectors = [at for at, type_ in types.items() if type_.name in ("vector", "bits")]
        for at, type_ in types.items():
            if len(vectors) == 1 and not (self.asked or at in vectors or at in self.declared):
                self.roles[at] = Role("ignored", BESIDE_VECTORS)
            else:
                self.roles[at] = self.roles[at]._replace(type=type_)

    def _types_in_context(self, types: dict[int, ColumnType]) -> dict[int, ColumnType]:
        """The types that no column shows by itself."""
        table, columns = self.table, self.table.columns
        numbers = [at for at in types if isinstance(types[at], Number)]
        found: dict[int, ColumnType] = {**find_coordinates(table, types)}
        if table.as_given and not is_none(self.options.id):  # a file would lose these ids of other things
            found |= {at: Category() for at in numbers if vocabulary.names_id(columns[at].name)}
        ticked = [at for at in types if _is_ticked(columns[at], types[at])]
        if len(ticked) > 2:  # fewer may be categories of which one level happens to be present
            found |= {at: Tick(max(columns[at].words.levels)) for at in ticked}
        return found

    def _holds_strings(self, at: int) -> bool:
        column = self.table.columns[at]
        return self.roles[at].why in (NAMES, CODES) or (column.is_text and vocabulary.names_name(column.name))

    def _compare_names(self) -> None:
        """The rows' names are compared if an option asks for it, or if there is nothing else."""
        for at in self._holders("id"):
            if at in self.declared or (at in self.asked and self.table.columns[at].is_text):
                self.roles[at] = self.roles[at]._replace(type=self.declared.get(at, Text()))
        compared = [at for at, role in self.roles.items() if role.is_compared]
        if not compared:
            names = [at for at, role in sorted(self.roles.items()) if role.why == ROW_NAMES]
            names += [at for at in self._holders("id") if self._holds_strings(at)]
            for at in names[:1]:
                name = "id" if self.roles[at].name == "id" else "feature"
                self.roles[at] = Role(name, self.roles[at].why, Text())
        elif len(compared) == 1 and compared[0] not in self.declared:
            # One column of words that mostly differ is a list of strings, however few they are.
            role, column = self.roles[compared[0]], self.table.columns[compared[0]]
            is_guess = isinstance(role.type, Category) and column.is_text and not column.nominal
            if self.table.kind == "strings" or (is_guess and 3 * column.distinct > 2 * len(column)):
                self.roles[compared[0]] = role._replace(type=Text())
