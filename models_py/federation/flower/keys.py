"""The coordinator's certificate and the hospitals' keys. A private key never leaves its maker."""

import hashlib
import ipaddress
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from models_py.base.errors import WardhouseError
from models_py.base.files import writing_to

CERTIFICATE, CERTIFICATE_KEY = "superlink.crt", "superlink.pem"
VALID_DAYS = 365
PEM = serialization.Encoding.PEM
PrivateKey = ec.EllipticCurvePrivateKey
PublicKey = ec.EllipticCurvePublicKey
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Keys:
    folder: Path

    def make_certificate(self, host: str) -> Path:
        """Self-signed: hospitals trust this one file, and no authority."""
        key, now = _new_key(), datetime.now(UTC)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Wardhouse SuperLink")])
        certificate = (
            x509.CertificateBuilder()
            .subject_name(name)
            .issuer_name(name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))  # a hospital's clock may be behind
            .not_valid_after(now + timedelta(days=VALID_DAYS))
            .add_extension(x509.SubjectAlternativeName([_host_name(host)]), critical=False)
            .sign(key, hashes.SHA256())
        )
        public = certificate.public_bytes(PEM)
        return self._write(CERTIFICATE_KEY, key, CERTIFICATE, public)

    def make_node_key(self, site: str) -> Path:
        if not re.fullmatch(r"\w[\w.-]*", site):
            raise WardhouseError(f"'{site}' is not a site's name. Give it as in sites.yml.")
        key = _new_key()
        public = key.public_key().public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
        return self._write(f"{site}.key", key, f"{site}.pub", public)

    def certificate(self) -> bytes:
        remedy = "The coordinator makes it with `wardhouse federation certificate HOST`."
        certificate = self._read(CERTIFICATE, x509.load_pem_x509_certificate, remedy)
        if certificate.not_valid_after_utc < datetime.now(UTC):
            raise WardhouseError(f"{self.folder / CERTIFICATE} has expired. {remedy}")
        return certificate.public_bytes(PEM)

    def certificate_key(self) -> bytes:
        remedy = "Make it with `wardhouse federation certificate HOST`."
        key = self._read(CERTIFICATE_KEY, _load_private_key, remedy)
        if key.public_key() != x509.load_pem_x509_certificate(self.certificate()).public_key():
            raise WardhouseError(
                f"{self.folder / CERTIFICATE_KEY} is not the key of {CERTIFICATE}. Delete both. "
                + remedy
            )
        return _private_bytes(key)

    def node_key(self, site: str) -> PrivateKey:
        remedy = f"Make it with `wardhouse federation key {site}`."
        return self._read(f"{site}.key", _load_private_key, remedy)

    def public_keys(self, sites: Sequence[str]) -> dict[str, PublicKey]:
        public_keys: dict[str, PublicKey] = {}
        for site in sites:
            remedy = f"That hospital makes it with `wardhouse federation key {site}`, and sends it."
            key = self._read(f"{site}.pub", _load_public_key, remedy)
            if key in public_keys.values():
                raise WardhouseError(
                    f"Two sites have the same key in {self.folder}. Each makes its own."
                )
            public_keys[site] = key
        return public_keys

    def _read(self, name: str, load: Callable[[bytes], Loaded], remedy: str) -> Loaded:
        try:
            return load((self.folder / name).read_bytes())
        except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
            raise WardhouseError(
                f"{self.folder / name} is missing or cannot be read. {remedy}"
            ) from None

    def _write(self, secret_name: str, key: PrivateKey, public_name: str, public: bytes) -> Path:
        secret, shared = self.folder / secret_name, self.folder / public_name
        if existing := [path for path in (secret, shared) if path.exists()]:
            raise WardhouseError(f"{existing[0]} exists. To replace it, delete it first.")
        with writing_to(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            secret.touch(mode=0o600, exist_ok=False)
            secret.write_bytes(_private_bytes(key))
            shared.write_bytes(public)
        return shared


def checksum(path: Path) -> str:
    """For sender and receiver to compare by telephone."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def sign(key: PrivateKey, certificate: bytes, challenge: bytes) -> bytes:
    return key.sign(_claim(certificate, challenge), ec.ECDSA(hashes.SHA256()))


def is_signed(key: PublicKey, signature: bytes, certificate: bytes, challenge: bytes) -> bool:
    try:
        key.verify(signature, _claim(certificate, challenge), ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        return False
    return True


def _claim(certificate: bytes, challenge: bytes) -> bytes:
    """It names the SuperLink, so that one coordinator cannot pass a signature on to another."""
    return b"Wardhouse SuperNode joins\n" + certificate + challenge


def _new_key() -> PrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _private_bytes(key: PrivateKey) -> bytes:
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


def _load_private_key(text: bytes) -> PrivateKey:
    if not isinstance(key := serialization.load_pem_private_key(text, password=None), PrivateKey):
        raise TypeError("not an elliptic-curve key")
    return key


def _load_public_key(text: bytes) -> PublicKey:
    if not isinstance(key := serialization.load_pem_public_key(text), PublicKey):
        raise TypeError("not an elliptic-curve key")
    return key


def _host_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        if not re.fullmatch(r"[A-Za-z0-9.-]+", host):
            raise WardhouseError(
                f"'{host}' is not a host name or an IP address. Leave out the port."
            ) from None
        return x509.DNSName(host)
