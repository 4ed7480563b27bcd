package transcript

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// These read a JSON string piece by piece. No decoder at hand does that without several copies of all of it.

const (
	unicodeEscape = len(`\u0000`)
	// longestCharacter is a pair of surrogates.
	longestCharacter = 2 * unicodeEscape
)

// characterSize is the number of bytes of the character that opens a piece of a JSON string.
func characterSize(piece []byte) int {
	_, size := decodeCharacter(piece)
	return size
}

// decodeCharacter returns utf8.RuneError for bytes that make none.
func decodeCharacter(piece []byte) (character rune, size int) {
	if piece[0] != '\\' || len(piece) == 1 {
		return utf8.DecodeRune(piece)
	}
	first, isUnicode := decodeUnicodeEscape(piece)
	if !isUnicode {
		if i := strings.IndexByte("bfnrt", piece[1]); i >= 0 {
			return rune("\b\f\n\r\t"[i]), 2
		}
		return rune(piece[1]), 2
	}
	if !utf16.IsSurrogate(first) {
		return first, unicodeEscape
	}
	second, _ := decodeUnicodeEscape(piece[unicodeEscape:])
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return pair, longestCharacter
	}
	return utf8.RuneError, unicodeEscape
}

func decodeUnicodeEscape(piece []byte) (unit rune, ok bool) {
	if len(piece) < unicodeEscape || !bytes.HasPrefix(piece, []byte(`\u`)) {
		return 0, false
	}
	n, err := strconv.ParseUint(string(piece[2:unicodeEscape]), 16, 16)
	return rune(n), err == nil
}

// wholeCharacters is the size of the characters of a piece that begin before the limit, and before the closing quote.
func wholeCharacters(piece []byte, limit int) (size int) {
	limit = min(limit, len(piece))
	for size < limit && piece[size] != '"' {
		if b := piece[size]; b == '\\' || b >= utf8.RuneSelf {
			size += characterSize(piece[size:])
		} else {
			size++
		}
	}
	return size
}

// peekString returns some whole characters from the inside of a string, and none at its closing quote.
func peekString(in *bufio.Reader) ([]byte, error) {
	if _, err := in.Peek(2 * longestCharacter); err != nil && in.Buffered() == 0 {
		return nil, err
	}
	window, _ := in.Peek(in.Buffered()) // that much is there
	limit := max(len(window)-longestCharacter, 1)
	return window[:wholeCharacters(window, limit)], nil
}

// readString decodes a JSON string with one allocation. It stops once it has about as many bytes as the limit.
func readString(quoted *io.SectionReader, limit int) (string, error) {
	var text strings.Builder
	text.Grow(min(int(quoted.Size()), limit))
	in := bufio.NewReader(quoted)
	if _, err := in.Discard(len(`"`)); err != nil {
		return "", err
	}
	for {
		piece, err := peekString(in)
		if len(piece) == 0 || text.Len()+len(piece) > limit {
			return text.String(), err
		}
		for rest := piece; len(rest) > 0; {
			character, size := decodeCharacter(rest)
			text.WriteRune(character)
			rest = rest[size:]
		}
		_, _ = in.Discard(len(piece)) // it is in the buffer
	}
}
