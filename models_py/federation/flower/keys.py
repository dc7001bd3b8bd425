"""The coordinator's certificate and the hospitals' keys. A private key never leaves its maker."""

import hashlib
import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from flwr.supercore.primitives import asymmetric

from models_py.base.errors import WardhouseError
from models_py.base.files import writing_to

CERTIFICATE, CERTIFICATE_KEY = "superlink.crt", "superlink.pem"
VALID_DAYS = 365
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Keys:
    folder: Path

    def make_certificate(self, host: str) -> Path:
        """Self-signed: hospitals trust this one file, and no authority."""
        key, now = _new_key(), datetime.now(UTC)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Wardhouse SuperLink")])
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))
            .not_valid_after(now + timedelta(days=VALID_DAYS))
            .add_extension(x509.SubjectAlternativeName([_host_name(host)]), critical=False)
            .sign(key, hashes.SHA256())
        )
        public = certificate.public_bytes(serialization.Encoding.PEM)
        return self._write(CERTIFICATE_KEY, key, CERTIFICATE, public)

    def make_node_key(self, site: str) -> Path:
        if not re.fullmatch(r"\w[\w.-]*", site):
            raise WardhouseError(f"'{site}' is not a site's name. Give it as in sites.yml.")
        key = _new_key()
        public = asymmetric.public_key_to_bytes(key.public_key())
        return self._write(f"{site}.key", key, f"{site}.pub", public)

    def certificate(self) -> bytes:
        remedy = "The coordinator makes it with `wardhouse federation certificate HOST`."
        certificate = self._read(CERTIFICATE, x509.load_pem_x509_certificate, remedy)
        if certificate.not_valid_after_utc < datetime.now(UTC):
            raise WardhouseError(f"{self.folder / CERTIFICATE} has expired. {remedy}")
        return certificate.public_bytes(serialization.Encoding.PEM)

    def certificate_key(self) -> bytes:
        remedy = "Make it with `wardhouse federation certificate HOST`."
        key = self._read(CERTIFICATE_KEY, asymmetric.bytes_to_private_key, remedy)
        return asymmetric.private_key_to_bytes(key)

    def node_key(self, site: str) -> ec.EllipticCurvePrivateKey:
        remedy = f"Make it with `wardhouse federation key {site}`."
        return self._read(f"{site}.key", asymmetric.bytes_to_private_key, remedy)

    def public_key(self, site: str) -> bytes:
        remedy = f"That hospital makes it with `wardhouse federation key {site}`, and sends it."
        key = self._read(f"{site}.pub", asymmetric.bytes_to_public_key, remedy)
        return asymmetric.public_key_to_bytes(key)

    def _read(self, name: str, load: Callable[[bytes], Loaded], remedy: str) -> Loaded:
        try:
            return load((self.folder / name).read_bytes())
        except (OSError, ValueError, TypeError):
            raise WardhouseError(
                f"{self.folder / name} is missing or cannot be read. {remedy}"
            ) from None

    def _write(
        self, secret_name: str, key: ec.EllipticCurvePrivateKey, public_name: str, public: bytes
    ) -> Path:
        secret, shared = self.folder / secret_name, self.folder / public_name
        if existing := [path for path in (secret, shared) if path.exists()]:
            raise WardhouseError(f"{existing[0]} exists. To replace it, delete it first.")
        with writing_to(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            secret.touch(mode=0o600, exist_ok=False)
            secret.write_bytes(asymmetric.private_key_to_bytes(key))
            shared.write_bytes(public)
        return shared


def checksum(path: Path) -> str:
    """For sender and receiver to compare by telephone."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _new_key() -> ec.EllipticCurvePrivateKey:
    # Every call is signed, and OpenSSL does that many times faster on this curve than on P-384.
    return ec.generate_private_key(ec.SECP256R1())


def _host_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        if not re.fullmatch(r"[A-Za-z0-9.-]+", host):
            raise WardhouseError(
                f"'{host}' is not a host name or an IP address. Leave out the port."
            ) from None
        return x509.DNSName(host)
