package setup

import (
	"fmt"
	"image"
	"image/color"
	"regexp"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"golang.org/x/text/unicode/runenames"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

var (
	colouredPart = regexp.MustCompile("\x1b\\[97;40m(.*)\x1b\\[0m")
	colourCode   = regexp.MustCompile("\x1b\\[[0-9;]+m")
)

// A terminal's cell is about twice as high as wide.
const cellWidth, cellHeight = 12, 24

// isLit draws a character by its name in Unicode, where a sextant's squares are numbered in reading order.
func isLit(glyph rune, x, y int) bool {
	name := runenames.Name(glyph)
	if squares, isSextant := strings.CutPrefix(name, "BLOCK SEXTANT-"); isSextant {
		return strings.ContainsRune(squares, rune('1'+x*2/cellWidth+2*(y*3/cellHeight)))
	}
	return map[string]bool{
		"FULL BLOCK":       true,
		"UPPER HALF BLOCK": y < cellHeight/2, "LOWER HALF BLOCK": y >= cellHeight/2,
		"LEFT HALF BLOCK": x < cellWidth/2, "RIGHT HALF BLOCK": x >= cellWidth/2,
	}[name]
}

// scanScreen paints the code as a black terminal would, and reads it with another library than the one that made it.
func scanScreen(t *testing.T, screen string, w window) string {
	picture := image.NewGray(image.Rect(0, 0, (w.columns+2)*cellWidth, (w.rows+2)*cellHeight))
	for row, part := range colouredPart.FindAllStringSubmatch(screen, -1) {
		for column, glyph := range []rune(part[1]) {
			for pixel := range cellWidth * cellHeight {
				if x, y := pixel%cellWidth, pixel/cellWidth; isLit(glyph, x, y) {
					picture.SetGray((column+1)*cellWidth+x, (row+1)*cellHeight+y, color.Gray{Y: 255})
				}
			}
		}
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	check(t, err)
	read, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
	check(t, err)
	return read.GetText()
}

// longestLink is a repair's, with an app id, a host and a user code as long as the real ones.
func longestLink(t *testing.T) string {
	sim := startSim(t, larksim.Options{})
	invitation, err := newClient(config.Lark{AppID: "cli_a1b2c3d4e5f6a7b8", Domain: sim.URL()}).Invite(t.Context())
	check(t, err)
	_, asked, _ := strings.Cut(invitation.Link, "&")
	return "https://open.feishu.cn/page/launcher?user_code=AB12-CD34&" + asked
}

func TestTheCodeFitsTheWindowAndReadsAsTheLink(t *testing.T) {
	link := longestLink(t)
	for w, needsSextants := range map[window]bool{{24, 80}: true, {24, 40}: true, {30, 120}: true, {40, 80}: false} {
		screen := qrScreen(link, w)
		lines := strings.Split(colourCode.ReplaceAllString(screen, ""), "\n")
		for _, line := range lines {
			if len(lines) > w.rows || len([]rune(line)) > w.columns {
				t.Fatalf("%d lines do not fit %+v:\n%s", len(lines), w, screen)
			}
		}
		if hasSextants := strings.ContainsFunc(screen, func(r rune) bool { return r >= 0x1FB00 }); hasSextants != needsSextants {
			t.Errorf("in %+v, sextants: %v", w, hasSextants)
		}
		if read := scanScreen(t, screen, w); read != link {
			t.Errorf("in %+v it reads %q", w, read)
		}
	}
}

func TestAWindowThatIsTooSmallIsToldItsSize(t *testing.T) {
	link := longestLink(t)
	rows := strings.Count(qrScreen(link, window{}), "\n") + 1
	if said := qrScreen(link, window{12, 80}); !strings.Contains(said, fmt.Sprint(rows, " rows high")) {
		t.Errorf("for a code of %d rows: %s", rows, said)
	}
}
