# The build writes the module, from ../locations.py.in.

BIN: str
LIB: str
INCLUDE: str
CMAKE: str
