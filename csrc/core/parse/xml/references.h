/* XML's references, such as &amp; and &#xe9;. */
#ifndef MP_XML_REFERENCES_H
#define MP_XML_REFERENCES_H

#include "core/parse/xml/xml.h"

enum { MP_LONGEST_CHARACTER = 4 };

/* Writes the UTF-8 for `name`, which is what lies between & and ;. Returns its length, which is less than
 * the reference's, or 0 if it stands for no character. */
size_t mp_xml_resolve(char character[MP_LONGEST_CHARACTER], mp_string name);

/* The value of a hexadecimal digit, or -1 for any other character. */
static inline int mp_hex_digit(char letter) {
    int lower = letter | 0x20;
    return letter >= '0' && letter <= '9' ? letter - '0'
           : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10
                                          : -1;
}

#endif
