package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// must runs a program with the test's own environment, for as long as a build may take.
func (w *world) must(dir string, argv ...string) string {
	w.t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// makeInAClone commits the source as it is now to a new repository, tags it, runs make in a clone of that, and removes both.
func (w *world) makeInAClone(args ...string) {
	w.t.Helper()
	source, err := filepath.Abs("..")
	w.check(err)
	scratch := filepath.Join(w.Dir, "source")
	origin, clone := filepath.Join(scratch, "botmux.git"), filepath.Join(scratch, "clone")
	w.must(w.Dir, "git", "init", "--bare", origin)
	git := []string{"env", "GIT_CONFIG_GLOBAL=" + os.DevNull, "git", "--git-dir", origin, "--work-tree", source, "-c", "user.name=test", "-c", "user.email=test@localhost"}
	for _, step := range []string{"add .", "commit -m source", "tag v1.2.3"} {
		w.must(source, slices.Concat(git, strings.Fields(step))...)
	}
	w.must(w.Dir, "git", "clone", "file://"+origin, clone)
	w.must(clone, append([]string{"make"}, args...)...)
	w.check(os.RemoveAll(scratch))
}

// wantInstalled checks the installed files, and has the program go on with a conversation that the released botmux began.
func (w *world) wantInstalled(prefix, zshDir string) {
	w.t.Helper()
	w.Botmux = releasedBotmux
	w.start()
	w.talk("", "before the upgrade")
	began := w.firstConversationByCLI()
	w.Stop(syscall.SIGTERM)

	for _, file := range []string{"bash-completion/completions/botmux", "zsh/" + zshDir + "/_botmux", "fish/vendor_completions.d/botmux.fish"} {
		w.wantWords(w.contents(filepath.Join(prefix, "share", file)), "__complete")
	}
	w.Botmux = filepath.Join(prefix, "bin", "botmux")
	w.wantMode(w.Botmux, 0o755)
	w.wantWords(w.cli("version"), "botmux v1.2.3 ")
	w.wantWords(w.cli("--version"), "botmux v1.2.3 ")
	w.wantWords(w.must(w.Dir, "man", "--manpath", filepath.Join(prefix, "share/man"), "botmux"), "botmux v1.2.3", "botmux service install")
	w.start()
	w.talk("", "hello")
	w.wantWords(w.asked("hello").Everything, "re: before the upgrade")
	w.wantWords(w.cli("log", string(began)), "re: before the upgrade")
	w.wantWords(w.Log(), `"version": "v1.2.3"`)
	w.wantWords(w.cli("status", "--json"), `"version":"v1.2.3"`)

	// Another build stands for the next version, installed while this one runs.
	w.Botmux = botmux
	w.wantWords(w.cli("status"), "Daemon: v1.2.3, pid ", "This program is ")
	w.diagnose("", "warn  version      the daemon runs v1.2.3")
}

func TestInstalledByMakeItAnswers(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	prefix := filepath.Join(w.Dir, "my prefix")
	w.makeInAClone("install", "PREFIX="+prefix)
	w.wantInstalled(prefix, "site-functions")
}

func TestInstalledFromTheDebItAnswers(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	dist, root := filepath.Join(w.Dir, "dist"), filepath.Join(w.Dir, "root")
	w.makeInAClone("dist", "DIST="+dist, "PLATFORMS=linux/"+runtime.GOARCH)
	deb, archive := "botmux_1.2.3_"+runtime.GOARCH+".deb", "botmux_1.2.3_linux_"+runtime.GOARCH+".tar.gz"
	w.wantWords(w.must(dist, "shasum", "-a", "256", "-c", "SHA256SUMS"), deb+": OK", archive+": OK")
	w.wantWords(w.must(dist, "tar", "-tf", archive), "/botmux\n", "/botmux.1\n", "/LICENSE\n", "/docs/operating.md\n")

	w.check(os.MkdirAll(filepath.Join(root, "var/lib/dpkg/updates"), 0o700))
	w.must(dist, "dpkg", "--root="+root, "--log="+filepath.Join(w.Dir, "dpkg.log"), "--force-not-root,bad-path,depends", "--install", deb)
	w.wantInstalled(filepath.Join(root, "usr"), "vendor-completions")

	installed := filepath.Join(root, "usr/bin/botmux")
	binary, err := elf.Open(installed)
	w.check(err)
	defer binary.Close() //nolint:errcheck // it was only read
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the binary is not static")
	}

	// systemd-analyze wants the executable to exist, and here it lies under another root.
	dir := filepath.Join(root, "usr/lib/systemd/user")
	units, err := os.ReadDir(dir)
	w.check(err)
	for _, unit := range units {
		path := filepath.Join(dir, unit.Name())
		w.wantWords(w.contents(path), "\nDocumentation=man:botmux(1)\n")
		w.write(path, strings.ReplaceAll(w.contents(path), "/usr/bin/botmux", installed))
	}
	w.verifyUnits(dir, 4)
}
