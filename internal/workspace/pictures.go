package workspace

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxPictures is how many pictures of one answer are sent.
const maxPictures = 9

// codeOrImage matches a code block or a code span, in which an image is only text, or else an image.
// It captures the image's label, and its address with or without angle brackets.
var codeOrImage = regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|" + `!\[([^\[\]\n]*)\]\((?:<([^<>\n]+)>|([^()"\n]+?))(?: +"[^"\n]*")?\)`)

// Pictures finds the pictures from the folder that a Markdown text shows.
// It returns the text with a caption in place of each, and adds their paths to those of the answer's earlier texts.
func (f Folder) Pictures(markdown string, earlier []string) (captioned string, paths []string) {
	paths = earlier
	if !strings.Contains(markdown, "![") {
		return markdown, paths
	}
	captioned = codeOrImage.ReplaceAllStringFunc(markdown, func(match string) string {
		parts := codeOrImage.FindStringSubmatch(match)
		label, path := parts[1], pathOf(cmp.Or(parts[2], parts[3]))
		if !slices.Contains(paths, path) {
			canBeSent := path != "" && len(paths) < maxPictures && f.IsPicture(path)
			if !canBeSent {
				return match
			}
			paths = append(paths, path)
		}
		return "🖼 " + cmp.Or(label, filepath.Base(path))
	})
	return captioned, paths
}

func pathOf(address string) string {
	path := strings.TrimPrefix(address, "file://")
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}
