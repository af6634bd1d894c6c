"""The layouts of the Go structs that the compiler reads or writes without seeing their declarations.

Offsets and sizes are in bytes. tests/compiler/abi/test_runtime_layout.py checks each one against its
declaration in the runtime or in internal/abi.

The worker imports this module, so it imports nothing.
"""

# runtime.thread, which the thread_load and thread_store intrinsics address
THREAD_CURRENT = 8  # the running goroutine
THREAD_STOP_HINT = 16  # not zero if a poll must call the runtime
THREAD_BUFFERS = 64  # an allocationBuffer for each size class

# runtime.allocationBuffer
ALLOCATION_BUFFER_CURSOR = 0
ALLOCATION_BUFFER_LIMIT = 8
ALLOCATION_BUFFER_SIZE = 16

# runtime.goroutine
GOROUTINE_DEFER_FRAMES = 0

# runtime.deferFrame
DEFER_FRAME_OUTER = 0
DEFER_FRAME_CALLS = 8
DEFER_FRAME_GUARD = 16
DEFER_FRAME_SIZE = 24

# runtime.deferRecord
DEFER_RECORD_OLDER = 0
DEFER_RECORD_CALL = 8
DEFER_RECORD_SIZE = 16

# runtime.preciseFrame, which is followed by its stack objects and then by its roots
PRECISE_FRAME_OBJECT_COUNT = 0
PRECISE_FRAME_SIZE = 40

# internal/runtime/maps
MAP_LENGTH = 0  # in maps.Map
MAP_ITERATOR_KEY = 0  # nil after the last entry
MAP_ITERATOR_ELEM = 8
MAP_ITERATOR_MAX_SIZE = 128
MAP_MAX_INLINE_SIZE = 128  # a slot holds a pointer to any larger key or element

# abi.ITab
ITAB_INTERFACE = 0
ITAB_TYPE = 8
ITAB_HASH = 16
ITAB_METHODS = 24

# abi.Type, the header of every type descriptor. It starts with the fields of TYPE_PREFIX_FORMAT: size,
# pointer bytes, hash, flags, alignment, field alignment and kind.
TYPE_PREFIX_FORMAT = "QQIBBBB"
TYPE_KIND = 23
TYPE_EQUAL = 24
TYPE_POINTER_MASK = 32
TYPE_NAME = 40
TYPE_POINTER_TO_THIS = 44
TYPE_SIZE = 48

# abi.TFlag
FLAG_UNCOMMON = 1
FLAG_NAMED = 4
FLAG_REGULAR_MEMORY = 8
FLAG_MASK_ON_DEMAND = 16
FLAG_DIRECT_INTERFACE = 32

# abi.Kind. Those of the basic types are the values of `types.model.Kind`.
KIND_ARRAY = 17
KIND_CHAN = 18
KIND_FUNC = 19
KIND_INTERFACE = 20
KIND_MAP = 21
KIND_POINTER = 22
KIND_SLICE = 23
KIND_STRUCT = 25

# The descriptor of each kind, which extends abi.Type
TYPE_ELEM = 48  # of an array, channel, pointer or slice
POINTER_TYPE_SIZE = 56
SLICE_TYPE_SIZE = 56

ARRAY_TYPE_SLICE = 56
ARRAY_TYPE_LENGTH = 64
ARRAY_TYPE_SIZE = 72

CHAN_TYPE_DIRECTION = 56
CHAN_TYPE_SIZE = 64

FUNC_TYPE_COUNTS = 48  # of parameters and results, 2 bytes each
FUNC_TYPE_SIZE = 56

TYPE_PACKAGE_PATH = 48  # of an interface or struct
INTERFACE_TYPE_METHODS = 56  # a slice of abi.Imethod
INTERFACE_TYPE_SIZE = 80
STRUCT_TYPE_FIELDS = 56  # a slice of abi.StructField
STRUCT_TYPE_SIZE = 80

MAP_TYPE_KEY = 48
MAP_TYPE_ELEM = 56
MAP_TYPE_GROUP = 64
MAP_TYPE_HASHER = 72
MAP_TYPE_GROUP_SIZE = 80
MAP_TYPE_SLOT_SIZE = 88
MAP_TYPE_ELEM_OFFSET = 96
MAP_TYPE_FLAGS = 104
MAP_TYPE_SIZE = 112

# abi.UncommonType, which follows the descriptor of a type that may have methods
UNCOMMON_PACKAGE_PATH = 0
UNCOMMON_METHODS = 4  # in UNCOMMON_METHODS_FORMAT: the method count, exported count and array's distance
UNCOMMON_METHODS_FORMAT = "HHI"
UNCOMMON_SIZE = 16

# abi.Method
METHOD_NAME = 0
METHOD_TYPE = 4
METHOD_INTERFACE_CODE = 8  # takes an interface's data word as its receiver
METHOD_CODE = 12
METHOD_SIZE = 16

# abi.Imethod
INTERFACE_METHOD_NAME = 0
INTERFACE_METHOD_TYPE = 4
INTERFACE_METHOD_SIZE = 8

# abi.StructField
STRUCT_FIELD_NAME = 0
STRUCT_FIELD_TYPE = 8
STRUCT_FIELD_OFFSET = 16
STRUCT_FIELD_SIZE = 24
