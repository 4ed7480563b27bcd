package setup

import (
	"fmt"
	"strings"

	"github.com/skip2/go-qrcode"
)

// window is the size of a terminal. The zero value stands for output that is not one, and has room for anything.
type window struct{ rows, columns int }

func (w window) holds(picture []string) bool {
	if w == (window{}) {
		return true
	}
	return len(picture) <= w.rows && len([]rune(picture[0])) <= w.columns
}

// font says how a character cell is divided into the squares of a QR code.
type font struct {
	across, down int
	// glyph returns the character whose lit squares are the bits of pattern, in reading order from the lowest.
	glyph func(pattern int) rune
}

// Every terminal has half blocks, but with them the code is about 35 rows high. Sextants, of Unicode 13, need only 24.
var (
	halfBlocks = font{across: 1, down: 2, glyph: func(pattern int) rune { return []rune(" ▀▄█")[pattern] }}
	sextants   = font{across: 2, down: 3, glyph: sextant}
)

// sextant returns a character of two by three squares. Unicode numbers them by their pattern,
// and leaves out the four that it had already.
func sextant(pattern int) rune {
	const first, leftHalf, rightHalf, full = '\U0001FB00', 0b010101, 0b101010, 0b111111
	switch pattern {
	case 0:
		return ' '
	case leftHalf:
		return '▌'
	case rightHalf:
		return '▐'
	case full:
		return '█'
	}
	skipped := 1 + pattern/leftHalf
	return first + rune(pattern-skipped)
}

// margin is how many light squares lie around the code. Below it there may be one fewer, if that saves a row.
const margin = 2

// draw returns the rows of a code, whose light squares are the lit ones.
func (f font) draw(dark [][]bool) []string {
	size := len(dark)
	isDark := func(x, y int) bool { return x >= 0 && x < size && y >= 0 && y < size && dark[y][x] }
	var rows []string
	for top := -margin; top < size+margin-1; top += f.down {
		var row strings.Builder
		for left := -margin; left < size+margin; left += f.across {
			pattern := 0
			for square := range f.across * f.down {
				if !isDark(left+square%f.across, top+square/f.across) {
					pattern |= 1 << square
				}
			}
			row.WriteRune(f.glyph(pattern))
		}
		rows = append(rows, row.String())
	}
	return rows
}

// usualColumns is a width that holds the large code, or the small one with its note.
const usualColumns = 80

// qrScreen returns a link's QR code in the plainest font that fits the window, or says how large the window must be.
// It does not end in a newline, which would push the top of the code out of a window that just holds it.
func qrScreen(link string, w window) string {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return "The link is too long for a QR code, so open it."
	}
	code.DisableBorder = true
	squares := code.Bitmap()
	large := halfBlocks.draw(squares)
	if w.holds(large) {
		return strings.Join(w.colour(large), "\n")
	}
	small := sextants.draw(squares)
	if !w.holds(small) {
		return fmt.Sprintf("The QR code appears once this window is %d rows high and %d wide. Or open the link.", len(large), usualColumns)
	}
	note := []string{
		"Scan this with Feishu or Lark.",
		"",
		"If it is garbled, make this window",
		fmt.Sprintf("%d rows high, or open the link", len(large)),
		"that stands above it.",
	}
	hasRoomForNote := w.columns >= usualColumns
	rows := w.colour(small)
	for i := 0; hasRoomForNote && i < len(note); i++ {
		rows[i+1] += "  " + note[i]
	}
	return strings.Join(rows, "\n")
}

// colour makes the lit squares white and the others black, whatever the terminal's theme.
func (w window) colour(picture []string) []string {
	if w == (window{}) {
		return picture
	}
	var rows []string
	for _, row := range picture {
		rows = append(rows, "\x1b[97;40m"+row+"\x1b[0m")
	}
	return rows
}
