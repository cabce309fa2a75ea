"""Real TensorFlow writes, and we must read the same; we write, and TensorFlow must read the same."""

import io
import tempfile
from pathlib import Path

import cramjam
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

import tfdebugkit
from tests.support import (
    DATA,
    FIXTURES,
    edit,
    faults,
    flip,
    only_fault,
    same_values,
    save_variables,
    stock_values,
)
from tfdebugkit.files.wire import crc32c, masked, varint
from tfdebugkit.formats.checkpoint import table
from tfdebugkit.formats.locate import locate_one
from tfdebugkit.formats.model import read_model

V1_TYPES = (
    "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 bool complex64 complex128 string".split()
)
TYPES = [*V1_TYPES, "bfloat16", "uint32", "uint64"]
names = st.text("abc/_. 权重é", min_size=1, max_size=12)
seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@st.composite
def tensors(draw, types):
    dtype, shape = draw(st.sampled_from(types)), draw(st.lists(st.integers(0, 4), max_size=3))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    if dtype == "string":
        texts = [random.bytes(random.integers(0, 200)) for _ in range(int(np.prod(shape)))]
        return np.array(texts, object).reshape(shape)
    values = random.uniform(0, 100, shape) + (1j if "complex" in dtype else 0)
    return np.asarray(values).astype(tf.as_dtype(dtype).as_numpy_dtype)


def our_values(prefix):
    model = read_model(locate_one(prefix))
    assert not model.damage
    return {name: model.weights.value(name) for name in model.weights.variables}


def assert_same(got, want):
    assert same_values(got, want)
    assert all(np.asarray(got[name]).dtype == want[name].dtype for name in want if want[name].dtype != object)


def save(prefix, values, slices=None):
    tf.raw_ops.SaveV2(
        prefix=prefix,
        tensor_names=[name for name, _ in values],
        shape_and_slices=slices or [""] * len(values),
        tensors=[tf.constant(value, tf.string if value.dtype == object else None) for _, value in values],
    )


@seeded
@given(st.dictionaries(names, tensors(TYPES), min_size=1, max_size=5))
def test_v2_round_trip(values):
    with tempfile.TemporaryDirectory() as folder:
        save(f"{folder}/in", [*values.items(), ("zz", np.zeros(3))])
        assert_same(our_values(f"{folder}/in"), values | {"zz": np.zeros(3)})
        renamed = tfdebugkit.fix(f"{folder}/in", f"{folder}/a", rename={"^": "新/"}, quick=True)
        assert_same(
            stock_values(renamed.model), {f"新/{k}": v for k, v in values.items()} | {"新/zz": np.zeros(3)}
        )
        dropped = tfdebugkit.fix(f"{folder}/in", f"{folder}/b", drop="zz", quick=True)
        assert_same(stock_values(dropped.model), values)


@seeded
@given(st.dictionaries(names, tensors(V1_TYPES).filter(np.size), min_size=1, max_size=5))
def test_v1_is_read_and_becomes_v2(values):
    with tempfile.TemporaryDirectory() as folder:
        data = [tf.constant(each, tf.string if each.dtype == object else None) for each in values.values()]
        tf.raw_ops.Save(filename=f"{folder}/in", tensor_names=list(values), data=data)
        assert_same(our_values(f"{folder}/in"), values)
        renamed = tfdebugkit.fix(f"{folder}/in", f"{folder}/out", rename={"^": "x"}, quick=True)
        assert_same(stock_values(renamed.model), {f"x{name}": value for name, value in values.items()})


@seeded
@given(names, st.integers(2, 20_000), st.data())
def test_slices_keep_their_places_under_a_new_name(name, rows, data):
    whole, cut = np.arange(2.0 * rows).reshape(rows, 2), data.draw(st.integers(1, rows - 1))
    specs = [f"{rows} 2 0,{cut}:-", f"{rows} 2 {cut},{rows - cut}:0,2"]
    with tempfile.TemporaryDirectory() as folder:
        save(f"{folder}/in", [(name, whole[:cut]), (name, whole[cut:])], specs)
        assert_same(our_values(f"{folder}/in"), {name: whole})
        renamed = tfdebugkit.fix(f"{folder}/in", f"{folder}/out", rename={"^.+$": "w"}, quick=True)
        assert_same(stock_values(renamed.model), {"w": whole})


@pytest.mark.newest
def test_an_object_checkpoint_in_shards(here):
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=10_000)
    options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
    prefix = tf.train.Checkpoint(w=tf.Variable(np.arange(5000.0))).write("ckpt", options=options)
    weights = read_model(locate_one(prefix)).weights
    assert len(weights.shards) > 2 and not faults(prefix)
    assert np.array_equal(weights.value("w/.ATTRIBUTES/VARIABLE_VALUE"), np.arange(5000.0))
    weights.shards[1].unlink()
    assert only_fault("missing-file", prefix).file == str(weights.shards[1])


def test_a_variant_is_verified(here):
    prefix = tf.train.Checkpoint(data=iter(tf.data.Dataset.range(5))).write("ckpt")
    weights = read_model(locate_one(prefix)).weights
    assert not faults(prefix)
    variant = next(each for each in weights.variables.values() if each.dtype == "variant")
    piece = variant.pieces[0]
    edit(weights.shards[piece.shard], lambda data: flip(data, piece.offset + 9))
    assert only_fault("corrupt-file", prefix).facts["variables"] == [variant.name]


def test_a_sharded_v1_checkpoint_is_joined(here):
    prefix = FIXTURES / "v1_sharded" / "model.ckpt-?????-of-00002"
    values = our_values(prefix)
    renamed = tfdebugkit.fix(prefix, "out", rename={"^": "x"})
    assert renamed.verified == "loads"
    assert_same(stock_values(renamed.model), {f"x{name}": value for name, value in values.items()})


def test_an_index_of_many_blocks_and_damage_in_a_later_one(here):
    values = {f"layer{number:05d}/{'w' * 40}{number}": np.float32(number) for number in range(12_000)}
    save("in", list(values.items()))
    renamed = tfdebugkit.fix("in", "out", rename={"layer": "l"}, quick=True)
    assert len(tf.train.list_variables(renamed.model)) == len(values)
    edit("in.index", lambda data: flip(data, 400_000))
    assert len(tf.train.list_variables("./in")) < len(values)
    assert "checksum" in only_fault("corrupt-file", "in").message


def test_snappy_blocks(here):
    save_variables("in", {"w": np.ones(3, "float32")}, meta=False)
    entries, file = list(table.Table(io.BytesIO(Path("in.index").read_bytes()))), io.BytesIO()

    def write(block):
        data = bytes(cramjam.snappy.compress_raw(table._encode_block(block))) + bytes([table.SNAPPY])
        handle = varint(file.tell()) + varint(len(data) - 1)
        file.write(data + masked(crc32c(data)).to_bytes(4, "little"))
        return handle

    index = [(entries[-1][0], write(entries))]
    file.write((write([]) + write(index)).ljust(40, b"\0") + table.TABLE_MAGIC)
    Path("in.index").write_bytes(file.getvalue())
    assert_same(our_values("in"), {"w": stock_values("./in")["w"]})


@pytest.mark.parametrize("magic", [b"PK\x03\x04", b"\x1f\x8b\x08\x00", b"<htm"])
def test_weights_that_look_like_another_format_are_healthy(here, magic):
    save("in", [("w", np.frombuffer(magic + b"l>" + bytes(58), "uint8"))])
    assert Path(f"in{DATA}").read_bytes().startswith(magic)
    assert not faults("in")
