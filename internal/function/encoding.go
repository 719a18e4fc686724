package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
)

func init() {
	register(binaryStrings,
		scalar("encode", sig(tBytea, tText), tText, appendBinary(appendEncoded), "As hex, base64 or escape text.", "encode('row', 'base64')", "cm93"),
		scalar("decode", sig(tText, tText), tBytea, appendBinary(appendDecoded), "The bytes of such text.", "decode('cm93', 'base64')", `\x726f77`),
		scalar("convert_to", sig(tText, types.Name), tBytea, withCharset(appendInCharset), "The bytes of text in UTF8, LATIN1, LATIN9 or WIN1252.",
			"convert_to('é', 'LATIN1')", `\xe9`).stable(),
		scalar("convert_from", sig(tBytea, types.Name), tText, withCharset(appendFromCharset), "The text of such bytes.",
			`convert_from('\xc3a9', 'UTF8')`, "é").stable(),
	)
	normalize := func(dst, s, name []byte) ([]byte, error) {
		form, err := normalForm(name)
		return form.Append(dst, s...), err
	}
	isNormal := func(s, name []byte) (int64, error) {
		form, err := normalForm(name)
		return truth(form.IsNormal(s)), err
	}
	register(stringsTitle,
		scalar("normalize", sig(tText), tText, appendPure(func(dst, s []byte) []byte { return norm.NFC.Append(dst, s...) }),
			"In Unicode's form NFC.", "length(normalize('e' || chr(769)))", "1"),
		scalar("normalize", sig(tText, tText), tText, appendBinary(normalize), "In the form NFC, NFD, NFKC or NFKD.", "length(normalize('é', NFD))", "2"),
		scalar("is_normalized", sig(tText), tBool, pure(func(s []byte) int64 { return truth(norm.NFC.IsNormal(s)) }),
			"Whether it is in the form NFC.", "'é' IS NORMALIZED", "t"),
		scalar("is_normalized", sig(tText, tText), tBool, binary(isNormal), "Whether it is in a form.", "'é' IS NFD NORMALIZED", "f"),
	)
}

func normalForm(name []byte) (norm.Form, error) {
	for form, known := range [...]string{norm.NFC: "NFC", norm.NFD: "NFD", norm.NFKC: "NFKC", norm.NFKD: "NFKD"} {
		if ascii.EqualFold(name, known) {
			return norm.Form(form), nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid normalization form: %s", name)
}

func unknownEncoding(name []byte) error {
	return pgerr.New(pgerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

func appendEncoded(dst, s, name []byte) ([]byte, error) {
	const bytesPerLine = 57
	switch {
	case ascii.EqualFold(name, "hex"):
		return hex.AppendEncode(dst, s), nil
	case ascii.EqualFold(name, "base64"):
		for line := range slices.Chunk(s, bytesPerLine) {
			if dst = base64.StdEncoding.AppendEncode(dst, line); len(line) == bytesPerLine {
				dst = append(dst, '\n')
			}
		}
		return dst, nil
	case !ascii.EqualFold(name, "escape"):
		return nil, unknownEncoding(name)
	}
	for _, b := range s {
		if b == 0 || b >= utf8.RuneSelf {
			dst = append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		} else if dst = append(dst, b); b == '\\' {
			dst = append(dst, b)
		}
	}
	return dst, nil
}

func appendDecoded(dst, s, name []byte) ([]byte, error) {
	switch {
	case ascii.EqualFold(name, "hex"):
		return types.AppendHexDecoded(dst, s)
	case ascii.EqualFold(name, "escape"):
		return types.AppendUnescaped(dst, s)
	case !ascii.EqualFold(name, "base64"):
		return nil, unknownEncoding(name)
	}
	if bytes.ContainsAny(s, " \t") { // The library skips only line ends.
		s = bytes.Join(bytes.Fields(s), nil)
	}
	dst, err := base64.StdEncoding.AppendDecode(dst, s)
	if corrupt := base64.CorruptInputError(0); errors.As(err, &corrupt) {
		return nil, invalidBase64(s[corrupt:])
	}
	return dst, err
}

// invalidBase64 describes the fault that starts rest.
func invalidBase64(rest []byte) error {
	switch char, _ := utf8.DecodeRune(rest); {
	case char == '=':
		return pgerr.New(pgerr.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
	case len(rest) > 0 && !ascii.IsLetter(rest[0]) && !ascii.IsDigit(rest[0]) && char != '+' && char != '/':
		return pgerr.New(pgerr.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, char)
	}
	return pgerr.New(pgerr.InvalidParameterValue, "invalid base64 end sequence").
		WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
}

// charset is an encoding of one byte for each character, or with no table UTF-8.
type charset struct {
	name  string
	table *charmap.Charmap
}

var charsets = map[string]charset{
	"UTF8": {}, "UNICODE": {},
	"LATIN1": {"LATIN1", charmap.ISO8859_1}, "ISO88591": {"LATIN1", charmap.ISO8859_1},
	"LATIN9": {"LATIN9", charmap.ISO8859_15}, "ISO885915": {"LATIN9", charmap.ISO8859_15},
	"WIN1252": {"WIN1252", charmap.Windows1252}, "WINDOWS1252": {"WIN1252", charmap.Windows1252},
}

func withCharset(convert func(dst, s []byte, c charset) ([]byte, error)) kernelMaker {
	return perCall(func(*Call) kernelMaker {
		lookup := remember(func(name []byte) (charset, error) {
			c, ok := charsets[strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(string(name)))]
			if !ok {
				return c, pgerr.Unsupported(`the encoding "%s"`, name)
			}
			return c, nil
		})
		return appendBinary(func(dst, s, name []byte) ([]byte, error) {
			c, err := lookup(name)
			switch {
			case err != nil:
				return nil, err
			case c.table == nil:
				return append(dst, s...), types.CheckText(s)
			}
			return convert(dst, s, c)
		})
	})
}

func untranslatable(char []byte, from, to string) error {
	return pgerr.New(pgerr.UntranslatableCharacter, `character with byte sequence %s in encoding "%s" has no equivalent in encoding "%s"`,
		fmt.Sprintf("% #x", char), from, to)
}

func appendInCharset(dst, s []byte, c charset) ([]byte, error) {
	for len(s) > 0 {
		char, size := utf8.DecodeRune(s)
		b, ok := c.table.EncodeRune(char)
		if !ok {
			return nil, untranslatable(s[:size], "UTF8", c.name)
		}
		dst, s = append(dst, b), s[size:]
	}
	return dst, nil
}

func appendFromCharset(dst, s []byte, c charset) ([]byte, error) {
	for i, b := range s {
		char := c.table.DecodeByte(b)
		if char == 0 {
			return nil, pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, c.name)
		} else if char == utf8.RuneError {
			return nil, untranslatable(s[i:i+1], c.name, "UTF8")
		}
		dst = utf8.AppendRune(dst, char)
	}
	return dst, nil
}
