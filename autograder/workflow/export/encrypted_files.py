"""A student's files, encrypted under their id and address. templates/pickup/pickup.js opens them.

PBKDF2 turns the two into an encrypted file's name and key. The file of the permanent id holds the
student's handouts; that of an alias holds the name and key of the first.
"""

import hmac
from base64 import b64encode
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA512
from cryptography.hazmat.primitives.kdf.pbkdf2 import PBKDF2HMAC

from autograder.lms.identity import folded
from autograder.lms.roster import Student

ITERATIONS = 5000
"""Under 2 ms. No count that an export can afford would keep a graphics card from a short id."""
OPENING = b"pickup("
_BLOCK = 4096


class FileKey(NamedTuple):
    name: str
    key: bytes


class Item(NamedTuple):
    name: str
    content: bytes


def ids_of(student: Student) -> list[str]:
    """The permanent id first. A login that is the address would let one fact do for two."""
    aliases = [folded(value) for _, value in student.aliases]
    others = [alias for alias in aliases if alias not in ("", folded(student.email))]
    return list(dict.fromkeys([folded(student.id), *others]))


def file_keys_of(salt: str, student: Student) -> list[FileKey]:
    file_keys = []
    for id_ in ids_of(student):
        derivation = PBKDF2HMAC(SHA512(), 48, salt.encode(), ITERATIONS)
        secret = derivation.derive(f"{id_}\n{folded(student.email)}".encode())
        file_keys.append(FileKey(secret[:16].hex(), secret[16:]))
    return file_keys


def holding(file_key: FileKey, items: Mapping[str, Item]) -> bytes:
    files = [{"what": what, "name": i.name, "size": len(i.content)} for what, i in items.items()]
    plain = b"".join(
        [msgspec.json.encode({"files": files}), b"\n", *[i.content for i in items.values()]]
    )
    return _sealed(file_key, plain + bytes(-len(plain) % _BLOCK))


def pointing(file_key: FileKey, to: FileKey) -> bytes:
    return _sealed(file_key, msgspec.json.encode({"next": to}) + b"\n")


def _sealed(file_key: FileKey, plain: bytes) -> bytes:
    """As a script, since a page on file:// can load nothing else."""
    # A nonce that follows from the content never serves two contents, and lets an export repeat.
    nonce = hmac.digest(file_key.key, plain, "sha256")[:12]
    sealed = b64encode(nonce + AESGCM(file_key.key).encrypt(nonce, plain, None))
    return b'%b"%b","%b");\n' % (OPENING, file_key.name.encode(), sealed)
