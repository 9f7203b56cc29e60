/* The largest input that is accepted. morphpose._core exports these limits to Python. */
#ifndef MP_LIMITS_H
#define MP_LIMITS_H

#define MP_MAX_FILE_BYTES 2147483648LL
#define MP_MAX_VERTICES 50000000
#define MP_MAX_TRIANGLES 50000000
#define MP_MAX_NODES 65536
#define MP_MAX_NESTING 256
#define MP_MAX_TEXTURE_SIDE 16384
#define MP_MAX_FRAME_SIDE 8192
#define MP_MAX_KEYS 4096
#define MP_MAX_ANIMATION_VALUES 100000000

#endif
