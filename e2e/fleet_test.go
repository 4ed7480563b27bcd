package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/service"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// newFleet is newWorld for a front that other machines can join.
func newFleet(t *testing.T) *world {
	w := newWorld(t, larksim.Options{})
	w.check(w.OpenFleet())
	return w
}

func startFleet(t *testing.T) *world {
	w := newFleet(t)
	w.start()
	return w
}

// newHost is another machine, which has yet to join.
func (w *world) newHost() *world {
	w.t.Helper()
	machine, err := w.NewHost()
	w.check(err)
	host := &world{Rig: machine, t: w.t, patience: w.patience, script: w.script}
	host.prepareMachine()
	return host
}

func (w *world) invite(flags ...string) string {
	w.t.Helper()
	token, err := w.Invite(flags...)
	w.check(err)
	return token
}

// addHost invites a machine, and has it join. It is left to be started.
func (w *world) addHost(flags ...string) *world {
	w.t.Helper()
	host := w.newHost()
	w.check(host.Join(w.invite(flags...)))
	return host
}

func (w *world) startHost(flags ...string) *world {
	w.t.Helper()
	host := w.addHost(flags...)
	host.start()
	return host
}

var joinLine = regexp.MustCompile(`botmux join (\w+)`)

// person talks to the bot in their direct chat.
type person struct {
	*world
	id chat.UserID
}

func (p person) says(thread chat.MessageID, text string, files ...larksim.File) chat.MessageID {
	return p.Sim.Say(larksim.Say{From: p.id, Thread: thread, Text: text, Files: files})
}

func (p person) presses(card larksim.Message, label string) {
	p.t.Helper()
	if toast := p.tryPress(p.id, card, label, nil); toast.Refused {
		p.t.Fatalf("pressing %s: %s", label, toast.Text)
	}
}

func TestTwoMachinesJoinAndEachDoesEverything(t *testing.T) {
	w := newFleet(t)
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.start()
	laptop := w.newHost()
	w.check(laptop.Join(joinLine.FindStringSubmatch(w.reply(w.userSays("/join laptop"), "botmux join").Text)[1]))
	w.post("laptop has joined as your machine")
	laptop.Config["http.listen"], laptop.Config["http.token"] = w.Config["http.listen"], w.Config["http.token"]
	laptop.start()
	gpu := w.startHost("--name", "gpu")

	// The user's conversations start on their own machine. The owner has to name the shared one.
	workOn(person{w, user}, laptop, "laptop", "/new ", owner)
	workOn(person{w, owner}, gpu, "gpu", "/new gpu: ", user)
	w.wantWords(w.reply(w.say("hello there"), "re: hello there").Text, "on server")

	w.wantWords(w.cli("fleet", "list"), "laptop", string(user), "gpu", "shared", "online for")
	w.wantWords(w.cli("status"), "Fleet: server is a front", "laptop:"+laptop.Workdir, "gpu:"+gpu.Workdir, "server:"+w.Workdir, "adopted")
	w.wantWords(laptop.cli("status"), "Fleet: laptop is a host", "connected for")
	w.wantWords(w.get("/metrics"), "botmux_fleet_connected 1", `botmux_fleet_machine_online{machine="gpu"} 1`, `botmux_fleet_conversations{machine="laptop"} 2`)
	wantFleetMetricsDocumented(w, laptop)
	w.wantWords(w.get("/v1/conversations"), `"machine":"laptop"`)
	w.wantWords(w.reply(w.userSays("/list"), "hello laptop").Text, "laptop:work")
	if list := w.reply(w.say("/list"), "hello gpu").Text; strings.Contains(list, "laptop") {
		t.Errorf("the bot's owner sees what is on a colleague's laptop:\n%s", list)
	}
	for _, host := range []*world{laptop, gpu} {
		host.wantNowhere(larksim.AppSecret)
	}
	laptop.wantNowhere("hello gpu")
}

func wantFleetMetricsDocumented(front, host *world) {
	front.t.Helper()
	isOfOneMachine := func(metric string) bool { return !isOfFleet(metric) }
	served := slices.DeleteFunc(servedMetrics(front.get("/metrics")+host.get("/metrics")), isOfOneMachine)
	documented := slices.DeleteFunc(front.documentedMetrics(), isOfOneMachine)
	if !slices.Equal(served, documented) {
		front.t.Errorf("served %q, documented %q", served, documented)
	}
}

// workOn runs a conversation, an approval, files in both directions and an /adopt on one machine.
func workOn(p person, host *world, name, opening string, outsider chat.UserID) {
	w := p.world
	thread := p.says("", opening+"hello "+name)
	w.wantWords(w.reply(thread, "re: hello "+name).Text, "on "+name)
	id := host.conversation(chat.Idle).ID

	content := strings.Repeat("from "+name+"\n", 200_000)
	host.write(host.file("report.txt"), content)
	w.play("share "+name, model.Bash("touch approved && botmux send --file report.txt halfway"))
	share := p.says(thread, "share "+name)
	card := w.reply(share, "touch approved")
	w.wantWords(card.Text, "on "+name)
	if toast := w.tryPress(outsider, card, "Allow", nil); !toast.Refused || toast.Text != "Only an owner of "+name+" can do that." {
		w.t.Fatalf("someone else's click gets %+v", toast)
	}
	p.presses(card, "Allow")
	if file := w.attachment(share); file.Name != "report.txt" || string(file.Data) != content || !host.exists("approved") || w.exists("approved") {
		w.t.Fatalf("the file %s has come with %d bytes", file.Name, len(file.Data))
	}
	w.reply(share, "re: share")

	w.reply(p.says(thread, "read this, "+name, larksim.File{Name: "notes.txt", Data: []byte(content)}), "re: read this")
	path := regexp.MustCompile(`/\S+notes\.txt`).FindString(w.asked("read this, " + name).Prompt())
	if saved, err := os.ReadFile(path); err != nil || string(saved) != content || !strings.HasPrefix(path, host.StateDir) {
		w.t.Fatalf("the attachment is at %q, with %d bytes: %v", path, len(saved), err)
	}

	w.wantWords(w.reply(p.says(thread, "/status"), "idle").Text, name)
	w.wait("the log at the front", func() bool { return strings.Contains(w.cli("log", string(id)), "re: read this") })
	w.wantWords(w.cli("log", string(id)), "is on the machine "+name, "re: hello "+name)
	w.wantWords(w.get("/v1/streams/"+string(id)), "re: hello "+name)
	w.wantWords(w.cliFails("attach", string(id)), "is on the machine "+name+": run this there")

	d := host.sitDown("desk", newClaude)
	adoption := p.says("", "/adopt")
	list := w.reply(adoption, "desk:0.0")
	w.wantWords(list.Text, "on "+name)
	p.presses(list, list.Buttons[0].Label)
	w.reply(adoption, "Adopted")
	w.reply(p.says(adoption, "from the phone to "+name), "re: from the phone")
	d.sees("re: from the phone to " + name)
}

// wantNowhere fails if any file of the machine holds a text.
func (w *world) wantNowhere(text string) {
	w.t.Helper()
	w.check(filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			return fmt.Errorf("%s holds %q", path, text)
		}
		return nil
	}))
}

func (w *world) cliFails(args ...string) string {
	w.t.Helper()
	out, err := w.Command(args...).CombinedOutput()
	if err == nil {
		w.t.Fatalf("botmux %s succeeds:\n%s", args, out)
	}
	return string(out)
}

func (w *world) get(route string) string {
	w.t.Helper()
	request, err := http.NewRequest(http.MethodGet, w.site()+route, nil)
	w.check(err)
	request.Header.Set("Authorization", "Bearer stream-token")
	response, err := http.DefaultClient.Do(request)
	w.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.check(err)
	return string(body)
}

func TestALaptopSleepsAndWakes(t *testing.T) {
	w := startFleet(t)
	laptop := w.startHost("--name", "laptop", "--owner", string(owner))
	release := w.hold("long")
	long := w.say("long")
	w.asked("long")
	w.check(syscall.Kill(laptop.PID(), syscall.SIGSTOP))
	w.wantWords(w.reply(long, "laptop cannot be reached").Text, "This goes on when it is back", "/new server:")
	release()

	w.wantWords(w.reply(w.say("never mind"), "laptop cannot be reached").Text, "waits for it for up to 1 h")
	w.reply(w.say("/stop"), "Withdrawn")
	waiting := w.say("next")
	w.reply(waiting, "laptop cannot be reached")
	w.reply(w.say("/status"), "Send this again when it is back")
	w.reply(w.say("/list"), "Not listed: what is on laptop")
	w.reply(w.say("/machines"), "laptop · away for")
	w.reply(w.say("/new server: meanwhile"), "re: meanwhile")
	w.wantWords(w.cli("doctor"), "laptop is away for")
	w.crash()

	w.check(syscall.Kill(laptop.PID(), syscall.SIGCONT))
	w.reply(long, "re: long")
	w.reply(waiting, "re: next")
	w.barrier("")
	w.wantPosts(1, "re: long", "re: next")
	w.wantPrompts("long", "meanwhile", "next")
}

func TestAHostDecidesWhoWorksThereAndWhere(t *testing.T) {
	w := newFleet(t)
	w.Config["projects"] = `[{name = "train", machine = "gpu", chats = ` + rig.List(group) + `}]`
	w.start()
	gpu := w.addHost("--name", "gpu")
	gpu.Config["projects"] = `[{name = "train", dir = "train"}]`
	gpu.write(filepath.Join(gpu.Dir, "train", "README"), "")
	gpu.start()

	w.reply(w.call(user, "hello"), "gpu does not let you in")
	w.reply(w.say("/new gpu:"+w.Workdir+" hello"), "outside")
	w.reply(w.say("/new gpuu: hello"), "There is no machine called gpuu")
	gpu.Config["access.users"] = rig.List(user)
	gpu.check(gpu.WriteConfig())
	gpu.cli("reload")
	w.reply(w.userSays("/machines"), "server")
	w.wait("the front to hear of it", func() bool {
		return strings.Contains(w.reply(w.userSays("/machines"), "server").Text, "Projects: train")
	})

	w.play("approve", model.Bash("touch approved"))
	request := w.call(user, "approve")
	card := w.reply(request, "touch approved")
	if toast := w.tryPress(user, card, "Allow", nil); !toast.Refused {
		t.Fatal("a user of the machine may approve")
	}
	person{w, owner}.presses(card, "Allow")
	w.reply(request, "re: approve")
	if !gpu.exists("../train/approved") {
		t.Fatal("the group's conversation has not run in the machine's project")
	}
	w.wantWords(w.cli("doctor"), "1 joined, none away")
	w.wantWords(gpu.cli("doctor"), "this machine has joined as gpu", "connected to the front at tls://")
	w.wantPrompts("approve")
}

func TestAMachineIsRefusedInPlainWords(t *testing.T) {
	w := startFleet(t)
	token, laptop := w.invite("--name", "laptop", "--owner", string(owner)), w.newHost()
	expectRefusal := func(err error, words string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Fatalf("the error is %v, want %q", err, words)
		}
	}
	expectRefusal(laptop.Join(token[:len(token)-5]), "damaged or cut short")
	expectRefusal(laptop.Join(w.invite("--valid", "1ms")), "has expired")
	expectRefusal(laptop.Join(token, "--claude", "/no/such/claude"), "the token is unused")
	w.check(laptop.Join(token))
	expectRefusal(w.newHost().Join(token), "has been used")
	expectRefusal(laptop.Join(w.invite()), "replace it with --force")
	_, err := w.Invite("--name", "Laptop")
	expectRefusal(err, "there is a machine called Laptop already")
	w.wantWords(laptop.cliFails("fleet", "invite"), "run this on its front")

	early := w.say("early")
	w.reply(early, "has not connected from there yet")
	laptop.start()
	w.reply(early, "re: early")
	copied := w.newHost()
	copied.check(os.CopyFS(filepath.Join(copied.StateDir, "fleet"), os.DirFS(filepath.Join(laptop.StateDir, "fleet"))))
	copied.Config["fleet.front"], copied.Config["access.owners"] = laptop.Config["fleet.front"], rig.List(owner)
	copied.check(copied.WriteConfig())
	w.wantWords(copied.cliFails("run"), "another machine is connected with this one's key")

	defer w.hold("unfinished")()
	unfinished := w.say("unfinished")
	w.asked("unfinished")
	w.cli("fleet", "remove", "laptop")
	w.reply(unfinished, "laptop was removed from this bot")
	<-laptop.Exited()
	if status := laptop.Stop(syscall.SIGTERM); status != service.ExitConfig || !strings.Contains(laptop.Log(), "was removed from the fleet") {
		t.Fatalf("the removed host ends with status %d", status)
	}
	w.post("The administrator has removed your machine laptop")
	w.wantWords(w.reply(w.say("and now"), "re: and now").Text, "on server")
	w.wantWords(laptop.cli("join", w.invite("--name", "again"), "--force", "--workdir", laptop.Workdir, "--claude", newClaude), "that of the machine laptop", "Joined as again")
}

func TestAMachineThatHasLostItsDatabaseSaysSo(t *testing.T) {
	w := startFleet(t)
	laptop := w.startHost("--name", "laptop", "--owner", string(owner))
	root := w.call(owner, "hello")
	w.reply(root, "re: hello")
	laptop.kill()
	for _, name := range []string{"botmux.db", "botmux.db-wal", "botmux.db-shm"} {
		w.check(os.RemoveAll(filepath.Join(laptop.StateDir, name)))
	}
	laptop.start()
	w.reply(w.sayIn(root, "go on"), "laptop no longer has this conversation")
	w.reply(w.sayIn(root, "/new anew"), "re: anew")
	if prompts := w.prompts(); len(prompts) != 2 || !strings.HasPrefix(prompts[1], "anew") {
		t.Errorf("the model got %q, want the first message and the last", prompts)
	}
}
