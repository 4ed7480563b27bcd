package route

import (
	"fmt"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

func TestWhereAConversationStarts(t *testing.T) {
	machine := func(name string, person chat.UserID, owner chat.UserID, projects ...string) chat.Machine {
		profile := chat.Profile{Access: chat.Access{Owners: []chat.UserID{owner}}, Projects: projects, Release: "v1"}
		return chat.Machine{ID: chat.MachineID(strings.TrimPrefix(name, "server")), Name: name, Person: person, Profile: profile}
	}
	fleet := Fleet{
		machine("server", "", "olga", "shop", "site", "ops"),
		machine("greedy", "eve", "cat", "shop", "bait"),
		machine("laptop", "bob", "bob", "site", "ops", "diary"),
		machine("Desktop", "bob", "bob", "claude"),
		machine("gpu", "", "olga", "train", "tune"),
	}
	projects := []Project{{Name: "shop"}, {Name: "site"}, {Name: "ops", Machine: "server"}, {Name: "train", Machine: "gpu"}, {Name: "old", Machine: "gone"}, {Name: "ml", Machine: "gpu"}}
	for _, c := range []struct {
		person            chat.UserID
		text, chatProject string
		want              string // machine|arguments|project, or the obstacle
	}{
		{"bob", "hello", "", "laptop||"},
		{"olga", "hello", "", "server||"},
		{"cat", "hello", "", "server||"},
		{"bob", "/new gpu: hello", "", "gpu|hello|"},
		{"bob", "/new ＧＰＵ：train 你好: 再见", "", "gpu|train 你好: 再见|"},
		{"bob", "/new desktop :~/code", "", "Desktop|~/code|"},
		{"bob", "/new gpu:", "shop", "gpu||"},
		{"bob", "/new gpu: hello", "train", "gpu|hello|train"},
		{"bob", "/new note: the gpu: is slow", "", "laptop|note: the gpu: is slow|"},
		{"bob", "/new labtop: hello", "", "unknown_machine labtop"},
		{"bob", "/new gpu hello", "", "colon_missing gpu"},
		{"bob", "/new laptop is slow", "", "laptop|laptop is slow|"},
		{"bob", "/new ml hello", "", "lacks_project gpu"},
		{"bob", "hello", "ml", "lacks_project gpu"},
		{"olga", "/new tune it", "", "gpu|tune it|"},
		{"bob", "/new tune it", "", "laptop|tune it|"},
		{"cat", "/new bait", "", "server|bait|"},
		{"bob", "hello", "removed", "laptop||removed"},
		{"bob", "/plan gpu: buy one", "", "laptop|gpu: buy one|"},
		{"bob", "/new shop/api fix it", "", "server|shop/api fix it|"},
		{"bob", "/new site", "", "laptop|site|"},
		{"bob", "/new OPS", "", "server|OPS|"},
		{"bob", "/new train", "shop", "gpu|train|"},
		{"bob", "/new diary", "train", "laptop|diary|"},
		{"bob", "hello", "shop", "server||shop"},
		{"bob", "hello", "site", "laptop||site"},
		{"bob", "hello", "train", "gpu||train"},
		{"bob", "hello", "old", "unknown_machine gone"},
		{"bob", "/new gpu: codex hello", "", "gpu|codex hello|"},
		{"bob", "/new gpu:train codex hello", "", "gpu|train codex hello|"},
		{"bob", "/new Codex gpu:train hello", "", "gpu|Codex train hello|"},
		{"bob", "/new codex note: hello", "", "laptop|codex note: hello|"},
		{"bob", "/new codex gpu hello", "", "colon_missing gpu"},
		{"bob", "/new CODEX train hello", "", "gpu|CODEX train hello|"},
		{"bob", "/new train codex hello", "", "gpu|train codex hello|"},
		{"bob", "/new codex hello", "shop", "server|codex hello|shop"},
		{"bob", "/new claude train", "", "Desktop|claude train|"},
		{"bob", "/adopt work:0.1", "train", "laptop|work:0.1|"},
		{"bob", "/adopt desktop:work:0.1", "", "Desktop|work:0.1|"},
		{"cat", "/adopt", "", "server||"},
		{"cat", "/adopt greedy:", "", "greedy||"},
		{"bob", "/adopt gpus:0.1", "", "laptop|gpus:0.1|"},
	} {
		p := fleet.Place(Opening{Person: c.person, Command: ParseCommand(c.text), ChatProject: c.chatProject, Projects: projects})
		got := fmt.Sprintf("%s|%s|%s", p.Machine.Name, p.Command.Args, p.Project)
		if why := p.Obstacle; why.Say != "" {
			got = string(why.Say) + " " + why.Args[0].Text
		}
		if got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
