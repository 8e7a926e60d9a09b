/* The page's markup, styles and script, as C strings. module.mk says where the files are. */
.macro embed name, path
    .globl \name
    .hidden \name
\name:
    .incbin "\path"
    .byte 0
.endm

    .section .rodata
    embed page_markup, page.html
    embed page_style, style.css
    embed page_script, page.js

    .section .note.GNU-stack, "", %progbits
