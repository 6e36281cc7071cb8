"""OpenSSL's EVP functions through ctypes, in a library context that one provider must serve."""

import ctypes
import os
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_ulong, c_void_p
from ctypes import create_string_buffer as buffer

ROOM = 8192
PUBLIC, PAIR = 0x86, 0x87  # EVP_PKEY_PUBLIC_KEY and EVP_PKEY_KEYPAIR
INTEGER, OCTETS = 1, 5


class OpensslError(Exception):
    """Its text has the errors of OpenSSL's queue, oldest first."""

    @property
    def reason(self):
        """That of the oldest."""
        return str(self).partition(":")[0]


class Param(ctypes.Structure):
    _fields_ = (
        ("key", c_char_p),
        ("data_type", c_uint),
        ("data", c_void_p),
        ("data_size", c_size_t),
        ("return_size", c_size_t),
    )


def params(values):
    """An array of OSSL_PARAM. An underscore in a name stands for a hyphen."""
    array = (Param * (len(values) + 1))()
    array.values = [c_int(v) if isinstance(v, int) else buffer(v, len(v)) for v in values.values()]
    for i, (name, value) in enumerate(zip(values, array.values, strict=True)):
        kind, key = INTEGER if isinstance(value, c_int) else OCTETS, name.replace("_", "-")
        array[i] = key.encode(), kind, ctypes.addressof(value), ctypes.sizeof(value), -1
    return array


def sized(data):
    return data, c_size_t(len(data))


class Output:
    def __init__(self, room=ROOM):
        self.data, self.size = buffer(room), c_size_t(room)
        self.arguments = self.data, byref(self.size)

    def __bytes__(self):
        return self.data.raw[: self.size.value]


class Library:
    """Keys and operations are checked to be the provider's. All are freed at the end."""

    def __init__(self, path, provider, configuration=None):
        self.c, self.provider, self.owned = ctypes.CDLL(str(path)), provider, []
        self.c.ERR_get_error_all.restype = c_ulong
        self.c.ERR_reason_error_string.restype = self.c.OSSL_PROVIDER_get0_name.restype = c_char_p
        self.context = self.new("OSSL_LIB_CTX_free", "OSSL_LIB_CTX_new")
        if configuration:
            self.call("OSSL_LIB_CTX_load_config", self.context, os.fsencode(configuration))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.free_all_but(0)

    def free_all_but(self, count):
        while len(self.owned) > count:
            free, pointer = self.owned.pop()
            getattr(self.c, free)(pointer)

    def errors(self):
        found, detail = [], c_char_p()
        while code := self.c.ERR_get_error_all(None, None, None, byref(detail), None):
            reason = self.c.ERR_reason_error_string(c_ulong(code)) or b"unknown"
            found.append(f"{reason.decode()}: {detail.value.decode()}")
        return "\n".join(found)

    def call(self, name, *arguments):
        if getattr(self.c, name)(*arguments) <= 0:
            raise OpensslError(self.errors())

    def verdict(self, name, *arguments):
        result = getattr(self.c, name)(*arguments)
        self.errors()
        assert result in (0, 1)
        return result == 1

    def pointer(self, name, *arguments):
        getattr(self.c, name).restype = c_void_p
        if not (address := getattr(self.c, name)(*arguments)):
            raise OpensslError(self.errors())
        return c_void_p(address)

    def new(self, free, name, *arguments):
        self.owned.append((free, pointer := self.pointer(name, *arguments)))
        return pointer

    def checked(self, thing, kind):
        provider = self.pointer(f"{kind}_get0_provider", thing)
        assert self.c.OSSL_PROVIDER_get0_name(provider).decode() == self.provider
        return thing

    # ---- Keys

    def own_key(self, key):
        self.owned.append(("EVP_PKEY_free", key))
        return self.checked(key, "EVP_PKEY")

    def named(self, name):
        arguments = self.context, name.encode(), None
        return self.new("EVP_PKEY_CTX_free", "EVP_PKEY_CTX_new_from_name", *arguments)

    def generate(self, name, start="EVP_PKEY_keygen_init", **values):
        context, key = self.named(name), c_void_p()
        self.call(start, context)
        self.call("EVP_PKEY_CTX_set_params", context, params(values))
        self.call("EVP_PKEY_generate", context, byref(key))
        return self.own_key(key)

    def load(self, name, selection=PAIR, **values):
        context, key = self.named(name), c_void_p()
        self.call("EVP_PKEY_fromdata_init", context)
        self.call("EVP_PKEY_fromdata", context, byref(key), selection, params(values))
        return self.own_key(key)

    def load_share(self, name, share):
        """As a TLS server does."""
        key = self.generate(name, "EVP_PKEY_paramgen_init")
        self.call("EVP_PKEY_set1_encoded_public_key", key, *sized(share))
        return key

    def export(self, key, selection=PAIR):
        array, found = ctypes.POINTER(Param)(), {}
        self.call("EVP_PKEY_todata", key, selection, byref(array))
        while (param := array[len(found)]).key:
            found[param.key.decode()] = ctypes.string_at(param.data, param.data_size)
        self.c.OSSL_PARAM_free(array)
        return found

    def attributes(self, key):
        """The value of each parameter that the key says it has, and does have."""
        listed = ctypes.cast(self.pointer("EVP_PKEY_gettable_params", key), ctypes.POINTER(Param))
        found = {}
        for param in listed:
            if not param.key:
                break
            data = buffer(param.data_size or ROOM)
            request = (Param * 2)(
                (param.key, param.data_type, ctypes.addressof(data), len(data), -1)
            )
            self.call("EVP_PKEY_get_params", key, request)
            if request[0].return_size <= ROOM:
                found[param.key.decode()] = data.raw[: request[0].return_size]
        return found

    # ---- Operations

    def using(self, key):
        return self.new("EVP_PKEY_CTX_free", "EVP_PKEY_CTX_new_from_pkey", self.context, key, None)

    def start_kem(self, verb, key, **values):
        self.call(f"EVP_PKEY_{verb}_init", context := self.using(key), params(values))
        return self.checked(context, "EVP_PKEY_CTX")

    def encapsulate(self, key, **values):
        context, sent, shared = self.start_kem("encapsulate", key, **values), Output(), Output()
        self.call("EVP_PKEY_encapsulate", context, *sent.arguments, *shared.arguments)
        return bytes(sent), bytes(shared)

    def decapsulate(self, key, sent, room=ROOM):
        context, shared = self.start_kem("decapsulate", key), Output(room)
        self.call("EVP_PKEY_decapsulate", context, *shared.arguments, *sized(sent))
        return bytes(shared)

    def start_message(self, verb, name, key, **values):
        """`verb` is "sign" or "verify"."""
        arguments = self.context, name.encode(), None
        algorithm = self.new("EVP_SIGNATURE_free", "EVP_SIGNATURE_fetch", *arguments)
        context = self.using(key)
        self.call(f"EVP_PKEY_{verb}_message_init", context, algorithm, params(values))
        return self.checked(context, "EVP_PKEY_CTX")

    def start_digest(self, verb, key, digest=None, **values):
        """`verb` is "Sign" or "Verify"."""
        context, inner = self.new("EVP_MD_CTX_free", "EVP_MD_CTX_new"), c_void_p()
        arguments = byref(inner), digest, self.context, None, key, params(values)
        self.call(f"EVP_Digest{verb}Init_ex", context, *arguments)
        self.checked(inner, "EVP_PKEY_CTX")
        return context

    def sign(self, key, message, room=ROOM, **values):
        context, signature = self.start_digest("Sign", key, **values), Output(room)
        self.call("EVP_DigestSign", context, *signature.arguments, *sized(message))
        return bytes(signature)

    def verify(self, key, signature, message, **values):
        context = self.start_digest("Verify", key, **values)
        return self.verdict("EVP_DigestVerify", context, *sized(signature), *sized(message))


def altered(data, index):
    changed = bytearray(data)
    changed[index] ^= 1
    return bytes(changed)
