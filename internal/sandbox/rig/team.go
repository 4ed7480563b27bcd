package rig

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"path/filepath"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// Teammate is a user who may not approve, and Group the chat that they share with the Owner.
const (
	Teammate chat.UserID = "ou_teammate"
	Group    chat.ChatID = "oc_team"
)

// AddTeam adds the Teammate and two projects: site, which is the workdir, and shop, which is the Group's and has worktrees.
func (r *Rig) AddTeam() error {
	r.Config["access.users"] = List(Teammate)
	const projects = `[{name = "site", dir = "work"}, {name = "shop", dir = "shop", worktree = true, chats = %s}]`
	r.Config["projects"] = fmt.Sprintf(projects, List(Group))
	files := map[string]string{
		"README.md":                "# A shop\n\nIt sells tea.\n",
		"cart.js":                  "const total = (items) => items.reduce((sum, item) => sum + item.price * item.quantity, 0)\n",
		"package.json":             `{"scripts": {"test": "echo passed"}}` + "\n",
		"chart.png":                barChart(),
		".claude/commands/ship.md": "---\ndescription: Ship this project\nargument-hint: <place>\n---\n" + model.ShipPrompt + "$ARGUMENTS\n",
	}
	return errors.Join(Repository(r.Workdir, r.Env, files), Repository(filepath.Join(r.Dir, "shop"), r.Env, files))
}

func barChart() string {
	const width, height, step, gap = 280, 120, 40, 8
	chart := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.White, color.RGBA{0x24, 0x5b, 0xdb, 0xff}})
	for day, orders := range []int{40, 55, 50, 75, 90, 110, 70} {
		bar := image.Rect(day*step+gap, height-orders, (day+1)*step-gap, height)
		draw.Draw(chart, bar, image.NewUniform(chart.Palette[1]), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, chart) // a buffer takes any write
	return file.String()
}
