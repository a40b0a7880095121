#include "page_files.h"
#include "report/formats/html_parts.h"

#define EMBED(name, directives)                                                                  \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" directives \
            ".byte 0\n.popsection\n")

EMBED(tim_page_body, TIM_INCBIN_html);
EMBED(tim_page_style, TIM_INCBIN_css);
EMBED(tim_page_script, TIM_INCBIN_js);
