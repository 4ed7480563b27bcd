package readable

import "strings"

// gapInDiff stands for the unchanged lines between two hunks.
const gapInDiff = " …\n"

// diffOfPatch takes the headers of the hunks out of a file's unified diff.
func diffOfPatch(unified string) string {
	var diff strings.Builder
	for line := range strings.Lines(withFinalNewline(unified)) {
		isHeader := strings.HasPrefix(line, "@")
		hasSign := strings.ContainsAny(line[:1], "+- ")
		switch {
		case isHeader && diff.Len() > 0:
			diff.WriteString(gapInDiff)
		case hasSign:
			diff.WriteString(line)
		}
	}
	return diff.String()
}
