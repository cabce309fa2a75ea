"""Types for the messages of TensorFlow that the code leans on. Their classes are made at run time.

Only the fields that we use are listed. The rest of a message is carried along untouched.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeVar, overload

Item = TypeVar("Item")
Value = TypeVar("Value")
Same = TypeVar("Same")


class Repeated(Protocol[Item]):
    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __setitem__(self, index: int | slice, value: Item | Iterable[Item]) -> None: ...
    def __delitem__(self, index: int | slice) -> None: ...
    def __iter__(self) -> Iterator[Item]: ...
    def __len__(self) -> int: ...
    def __contains__(self, item: object) -> bool: ...
    def add(self, **fields: Any) -> Item: ...
    def append(self, item: Item) -> None: ...
    def extend(self, items: Iterable[Item]) -> None: ...
    def insert(self, index: int, item: Item) -> None: ...
    def remove(self, item: Item) -> None: ...


class Map(Protocol[Value]):
    """Indexing adds a key that is not there."""

    def __getitem__(self, key: str) -> Value: ...
    def __setitem__(self, key: str, value: Value) -> None: ...
    def __delitem__(self, key: str) -> None: ...
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...
    def __contains__(self, key: object) -> bool: ...
    @overload
    def get(self, key: str) -> Value | None: ...
    @overload
    def get(self, key: str, default: Value) -> Value: ...
    def items(self) -> Iterable[tuple[str, Value]]: ...
    def values(self) -> Iterable[Value]: ...


class Message(Protocol):
    def ByteSize(self) -> int: ...
    def Clear(self) -> None: ...
    def ClearField(self, name: str) -> None: ...
    def CopyFrom(self: Same, other: Same) -> None: ...
    def HasField(self, name: str) -> bool: ...
    def ListFields(self) -> list[tuple[Any, Any]]: ...
    def SerializeToString(self, deterministic: bool = ...) -> bytes: ...
    def SetInParent(self) -> None: ...
    def WhichOneof(self, group: str) -> str | None: ...


class Dimension(Message, Protocol):
    size: int


class TensorShapeProto(Message, Protocol):
    unknown_rank: bool
    dim: Repeated[Dimension]


class TensorProto(Message, Protocol):
    dtype: int
    tensor_shape: TensorShapeProto
    tensor_content: bytes
    string_val: Repeated[bytes]
    int_val: Repeated[int]
    int64_val: Repeated[int]


class FunctionReference(Message, Protocol):
    name: str
    attr: "Map[AttrValue]"


class AttrList(Message, Protocol):
    s: Repeated[bytes]
    i: Repeated[int]
    type: Repeated[int]
    shape: Repeated[TensorShapeProto]
    func: Repeated[FunctionReference]


class AttrValue(Message, Protocol):
    s: bytes
    i: int
    f: float
    b: bool
    type: int
    shape: TensorShapeProto
    tensor: TensorProto
    func: FunctionReference
    list: AttrList


class NodeDef(Message, Protocol):
    name: str
    op: str
    device: str
    input: Repeated[str]
    attr: Map[AttrValue]


class ArgDef(Message, Protocol):
    name: str
    type: int
    type_attr: str
    number_attr: str
    type_list_attr: str
    is_ref: bool


class AttrDef(Message, Protocol):
    name: str
    type: str
    default_value: AttrValue
    allowed_values: AttrValue
    has_minimum: bool
    minimum: int


class Deprecation(Message, Protocol):
    version: int
    explanation: str


class OpDef(Message, Protocol):
    name: str
    input_arg: Repeated[ArgDef]
    output_arg: Repeated[ArgDef]
    attr: Repeated[AttrDef]
    deprecation: Deprecation
    is_stateful: bool


class Constraint(Message, Protocol):
    name: str
    allowed_values: AttrValue


class KernelDef(Message, Protocol):
    op: str
    device_type: str
    label: str
    constraint: Repeated[Constraint]


class FunctionDef(Message, Protocol):
    signature: OpDef
    node_def: Repeated[NodeDef]
    attr: Map[AttrValue]
    ret: Map[str]
    control_ret: Map[str]


class GradientDef(Message, Protocol):
    function_name: str
    gradient_func: str


class FunctionLibrary(Message, Protocol):
    function: Repeated[FunctionDef]
    gradient: Repeated[GradientDef]


class VersionDef(Message, Protocol):
    producer: int
    min_consumer: int
    bad_consumers: Repeated[int]


class GraphDef(Message, Protocol):
    node: Repeated[NodeDef]
    library: FunctionLibrary
    versions: VersionDef


OpDefs = Mapping[str, OpDef]
