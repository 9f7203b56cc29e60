#include "core/parse/xml/references.h"

enum { LAST_CHARACTER = 0x10ffff, FIRST_SURROGATE = 0xd800, LAST_SURROGATE = 0xdfff };

/* The code point that a numeric reference gives, or 0 if it is not a character that XML allows. */
static uint32_t code_of(const char *at, const char *end) {
    int base = at < end && *at == 'x' ? 16 : 10;
    uint32_t code = 0;
    for (at += base == 16; at < end; at++) {
        int digit = mp_hex_digit(*at);
        if (digit < 0 || digit >= base || code > LAST_CHARACTER) {
            return 0;
        }
        code = code * (uint32_t)base + (uint32_t)digit;
    }
    bool is_control = code < ' ' && code != '\t' && code != '\n' && code != '\r';
    return is_control || code > LAST_CHARACTER || (code >= FIRST_SURROGATE && code <= LAST_SURROGATE) ? 0
                                                                                                      : code;
}

size_t mp_xml_resolve(char character[MP_LONGEST_CHARACTER], mp_string name) {
    static const char *const NAMES[] = {"lt", "gt", "amp", "quot", "apos"};
    static const unsigned char LEADS[] = {0, 0, 0xc0, 0xe0, 0xf0};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        if (mp_string_is(name, NAMES[i])) {
            character[0] = "<>&\"'"[i];
            return 1;
        }
    }
    uint32_t code =
        name.length && name.start[0] == '#' ? code_of(name.start + 1, name.start + name.length) : 0;
    size_t length = (size_t)(code > 0) + (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
    for (size_t i = length; i-- > 0; code >>= 6) {
        character[i] = (char)(i ? 0x80 | (code & 0x3f) : LEADS[length] | code);
    }
    return length;
}
