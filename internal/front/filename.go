package front

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// maxNameLength is how many characters of a file's name are kept, from its end, which has the extension.
	maxNameLength = 50
	// sniffLength is how many bytes tell a file's format.
	sniffLength = 512
)

func attachmentName(attachment chat.Attachment) string {
	if attachment.Image && attachment.Name == "" {
		return "image"
	}
	return safeFileName(attachment.Name)
}

// safeFileName makes a sender's name for a file safe to save under, and to put into a prompt.
func safeFileName(name string) string {
	safe := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, filepath.Base(name)))
	end := string(safe[max(0, len(safe)-maxNameLength):])
	return cmp.Or(strings.TrimLeft(end, "._-"), "file")
}

// imageExtension names a picture's format by its first bytes. Lark gives none, and agents go by it.
func imageExtension(head []byte) string {
	if format, isImage := strings.CutPrefix(http.DetectContentType(head), "image/"); isImage {
		return "." + format
	}
	return ""
}
