// Package manual tests README.md and the pages under docs: their examples run, their links
// lead somewhere, and their tables of pages, packages and flags are complete.
//
// A page's sql blocks go to psql in order, on a new gateway. What the page takes for granted
// is made by the script of its name in testdata, and the gateway's files are testdata/files.
// A text block straight after another block is what that one prints, with "..." for any text.
package manual
