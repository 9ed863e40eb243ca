// Options as text, for the attributes of a compiled program: ";low=-0.5;frameskip=2,5;kind=rgb".
//
// Numbers are exact, and have a decimal point in every locale. An array, or a text that is not a
// plain word, is written as a hash. That tells two values apart, but cannot be read back.

#ifndef SHOAL_XLA_OPTION_TEXT_H_
#define SHOAL_XLA_OPTION_TEXT_H_

#include "shoal/env.h"

enum { SHOAL_TEXT_BYTES = 4096 };

// Appends to a text, up to its last byte. So a text that fills its room may have been cut short.
__attribute__((format(printf, 2, 3))) void shoal_text_append(char text[SHOAL_TEXT_BYTES],
                                                             const char* format, ...);

// Appends one option as a caller gave it.
void shoal_text_append_given(char text[SHOAL_TEXT_BYTES], const shoal_option* option);

// Appends one resolved option that does not take any text.
void shoal_text_append_resolved(char text[SHOAL_TEXT_BYTES], const shoal_option_spec* spec,
                                const shoal_option* option);

// Splits a text in place into what precedes its first ';' and up to `most` options, which point
// into it. Returns their number, or 0 if it is malformed.
size_t shoal_text_split(char* text, shoal_option* options, size_t most);

#endif  // SHOAL_XLA_OPTION_TEXT_H_
