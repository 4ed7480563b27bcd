package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func (w *world) git(dir string, args ...string) string {
	w.t.Helper()
	git := exec.Command("git", args...)
	git.Dir, git.Env = dir, w.Env
	out, err := git.CombinedOutput()
	if err != nil {
		w.t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// repository makes dir a git repository with one commit.
func (w *world) repository(dir string) {
	w.t.Helper()
	w.check(rig.Repository(dir, w.Env, map[string]string{"cart.js": "one\ntwo\n"}))
}

// projectWorld has three projects outside the workdir: shop with worktrees, blog without, and notes, which wants them and has no git.
func projectWorld(t *testing.T) (w *world, shop string) {
	w = newWorld(t, larksim.Options{})
	shop = filepath.Join(w.Dir, "shop")
	w.repository(shop)
	w.repository(filepath.Join(w.Dir, "blog"))
	w.write(filepath.Join(w.Dir, "notes", "todo.txt"), "")
	w.Config["projects"] = `[{name = "shop", dir = "shop", worktree = true, chats = ["oc_shop"]},` +
		`{name = "blog", dir = "blog"}, {name = "notes", dir = "notes", worktree = true}]`
	w.play("where", model.Bash("pwd"))
	return w, shop
}

// where asks Claude for its directory.
func (w *world) where(thread chat.MessageID) string {
	w.t.Helper()
	const answer = "re: where: "
	_, dir, _ := strings.Cut(w.reply(w.sayIn(thread, "where"), answer).Text, answer)
	return strings.TrimSpace(dir)
}

func (w *world) wantDirectory(thread chat.MessageID, want string) {
	w.t.Helper()
	if got := w.where(thread); got != want {
		w.t.Fatalf("Claude works in %s, want %s", got, want)
	}
}

func TestThreePeopleWorkOnOneRepositoryAtOnce(t *testing.T) {
	w, shop := projectWorld(t)
	people := []chat.UserID{"ou_ann", "ou_bob", "ou_cy"}
	w.Config["access.chats"] = rig.List("oc_shop")
	w.Config["claude.args"] = rig.List("--allowedTools", "Bash", "--permission-mode", "default")
	w.start()
	var roots []chat.MessageID
	for _, person := range people {
		w.play("edit "+string(person), model.Bash(fmt.Sprintf("echo %s >> cart.js && touch %[1]s.js", person)))
		roots = append(roots, w.Sim.Say(larksim.Say{From: person, Group: "oc_shop", AtBot: true, Text: "edit " + string(person)}))
	}
	for _, root := range roots {
		w.reply(root, "re: edit")
	}
	w.play("commit", model.Bash("git add -A && git commit -qm work"))
	for i, root := range roots {
		w.reply(w.Sim.Say(larksim.Say{From: people[i], Thread: root, Text: "commit"}), "re: commit")
	}

	var commits []string
	for branch := range strings.FieldsSeq(w.git(shop, "branch", "--list", "botmux/*", "--format=%(refname)")) {
		files := strings.Fields(w.git(shop, "diff", "--name-only", "main", branch))
		lines := strings.Fields(w.git(shop, "show", branch+":cart.js"))
		commits = append(commits, fmt.Sprint(files, lines))
	}
	slices.Sort(commits)
	want := []string{"[cart.js ou_ann.js] [one two ou_ann]", "[cart.js ou_bob.js] [one two ou_bob]", "[cart.js ou_cy.js] [one two ou_cy]"}
	if changes := w.git(shop, "status", "--short"); !slices.Equal(commits, want) || changes != "" {
		t.Errorf("the branches hold %q, and the checkout %q", commits, changes)
	}
	w.wantPosts(0, "Another conversation works in")
}

func TestAWorktreeIsKeptUntilNoWorkWouldBeLost(t *testing.T) {
	w, shop := projectWorld(t)
	w.Config["claude.idle_timeout"] = `"2s"`
	w.start()
	root := w.say("/new shop hello")
	w.reply(root, "a copy of its own")
	dir := w.where(root)
	w.write(filepath.Join(dir, "draft.js"), "work")
	w.conversation(chat.Asleep)
	w.crash()
	w.wantDirectory(root, dir)

	w.attachment(w.sayIn(root, "/get draft.js"))

	closeAndReopen := func(want string) {
		t.Helper()
		w.reply(w.sayIn(root, "/close"), "is closed")
		w.post(want)
		w.reply(w.sayIn(root, "/reopen"), "open again")
		w.wantDirectory(root, dir)
	}
	closeAndReopen("files that are not committed")
	w.git(dir, "add", "-A")
	w.git(dir, "commit", "-m", "work")
	closeAndReopen("commits that are not merged")

	w.git(shop, "merge", w.git(dir, "branch", "--show-current"))
	w.sayIn(root, "/close")
	w.wait("the worktree and its branch to go", func() bool {
		_, err := os.Stat(dir)
		return err != nil && w.git(shop, "branch", "--list", "botmux/*") == ""
	})
	w.reply(w.sayIn(root, "/reopen"), "open again")
	w.wantDirectory(root, dir)
	w.attachment(w.sayIn(root, "/get draft.js"))
}

func TestABareNewOffersProjectsAndASharedCheckoutIsWarnedOf(t *testing.T) {
	w, _ := projectWorld(t)
	w.write(w.file("tools/README"), "")
	w.start()
	w.reply(w.say("/new tools hello"), "re: hello")

	root := w.say("/new")
	w.card("tools")
	w.press("blog", nil)
	w.post("Moved to")
	w.wantDirectory(root, filepath.Join(w.Dir, "blog"))
	w.wantPosts(0, "Another conversation works in")
	second := w.say("/new blog again")
	w.reply(second, "Another conversation works in")
	w.reply(second, "re: again")

	w.reply(w.sayIn(root, "/cd shop"), "a copy of its own")
	if dir := w.where(root); !strings.HasPrefix(dir, w.StateDir) {
		t.Errorf("Claude works in %s", dir)
	}
}

func TestAGroupIsBoundToAProjectFromTheChat(t *testing.T) {
	w, _ := projectWorld(t)
	w.start()
	w.reply(w.call(user, "/project blog"), "Only an administrator")
	w.reply(w.call(owner, "/project blgo"), "no project called blgo")
	w.press("blog", nil)
	w.post("new conversations here start in blog")
	w.crash()
	w.reply(w.call(user, "where"), filepath.Join(w.Dir, "blog"))
}

func TestAPromptIsAPromptAndNearMissesAreOffered(t *testing.T) {
	w := start(t)
	w.write(w.file("web/README"), "")
	w.write(w.file("infra/README"), "")
	w.write(w.file("payment/README"), "")
	w.play("where", model.Bash("pwd"))
	w.reply(w.say("/new .env is missing, why?"), "re: .env is missing, why?")

	root := w.say("/new payments fix it")
	w.reply(root, "No project or directory is called payments")
	w.reply(root, "re: payments fix it")
	w.press("payment", nil)
	w.wantDirectory(root, w.file("payment"))
	w.reply(w.sayIn(root, "/cd infra"), "Moved to")
	w.wantDirectory(root, w.file("infra"))
}

func TestAProjectThatCannotHaveAWorktree(t *testing.T) {
	w, shop := projectWorld(t)
	// This filter makes each write of a checkout fail as it does on a full disk.
	attributes := filepath.Join(shop, ".git", "info", "attributes")
	w.write(attributes, "* filter=full")
	w.git(shop, "config", "filter.full.smudge", "cat > /dev/full")
	w.git(shop, "config", "filter.full.clean", "cat")
	w.git(shop, "config", "filter.full.required", "true")
	w.start()

	root := w.say("/new notes hello")
	w.reply(root, "is not a git repository")
	w.wantDirectory(root, filepath.Join(w.Dir, "notes"))

	root = w.say("/new shop go on")
	w.wantWords(w.reply(root, "could not be made").Text, "No space left on device")
	if branches := w.git(shop, "branch", "--list", "botmux/*"); branches != "" {
		t.Errorf("%s is left", branches)
	}
	w.check(os.Remove(attributes))
	w.press("Send again", nil)
	w.post("re: go on")
	w.wantPosts(1, "could not be made", "is not a git repository")
}

func TestARootThatHoldsTheStateGivesNoWayIntoIt(t *testing.T) {
	w, _ := projectWorld(t)
	w.Config["claude.roots"] = rig.List(w.Dir)
	w.start()
	theirs := w.where(w.say("/new shop"))
	w.reply(w.userSays("/cd "+theirs), "outside the allowed directories")
	for dir, file := range map[string]string{w.StateDir: "botmux.db", w.Dir + "/blog/.git": "config", w.Dir: "config.toml"} {
		w.reply(w.userSays("/cd "+dir), "Moved to")
		w.reply(w.userSays("/get "+file), "may hold keys")
	}
}
