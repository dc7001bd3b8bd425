"""Bytes as a Flower message, which travels as a tree of objects."""

from collections.abc import Callable

from flwr.app import ConfigRecord, Message, RecordDict
from flwr.proto.message_pb2 import ObjectTree
from flwr.supercore.address import parse_address
from flwr.supercore.inflatable.inflatable_object import (
    get_all_nested_objects,
    get_object_tree,
    iterate_object_tree,
    no_object_id_recompute,
)
from flwr.supercore.inflatable.inflatable_utils import inflate_object_from_contents

from models_py.base.errors import WardhouseError

RECORD = "wardhouse"
FINISHED = b""  # tells a node that the run is complete


def wrapped(payload: bytes) -> RecordDict:
    return RecordDict({RECORD: ConfigRecord({RECORD: payload})})


def taken_apart(message: Message) -> tuple[ObjectTree, dict[str, bytes]]:
    """Also gives the message its id. Its root comes last: once that is in, it may be taken."""
    with no_object_id_recompute():
        message.metadata.__dict__["_message_id"] = message.object_id
        tree, objects = get_object_tree(message), get_all_nested_objects(message)
        keys = [each.object_id for each in iterate_object_tree(tree)]
        return tree, {key: objects[key].deflate() for key in keys}


def unwrapped(tree: ObjectTree, pull: Callable[[str], bytes]) -> bytes:
    contents = {each.object_id: pull(each.object_id) for each in iterate_object_tree(tree)}
    message = inflate_object_from_contents(tree.object_id, contents)
    if isinstance(message, Message) and message.has_content():
        payload = message.content.config_records.get(RECORD, ConfigRecord()).get(RECORD)
        if isinstance(payload, bytes):
            return payload
    raise WardhouseError("A message came that is not from Wardhouse.")


def check_address(address: str) -> None:
    if not parse_address(address):
        raise WardhouseError(f"'{address}' is not an address. Give HOST:PORT.")
