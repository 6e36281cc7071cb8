"""Files in the age v1 container, to age's own keys and to those of any reusable Cipher or Kem."""

from ringmill.age.container import decrypt, encrypt
from ringmill.age.keys import Identity, Recipient

__all__ = ["Identity", "Recipient", "decrypt", "encrypt"]
