package rig

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/botmux/botmux/internal/sandbox/model"
)

// installAgents gives the rig the agents of its options, with their model, and takes any other off its PATH.
func (r *Rig) installAgents() error {
	if r.Script != nil {
		if err := r.startModel(); err != nil {
			return err
		}
	}
	var absent []string
	for name, executable := range map[string]string{"claude": r.Claude, "codex": r.Codex} {
		if executable == "" {
			absent = append(absent, name)
			continue
		}
		r.Config[name+".command"] = strconv.Quote(executable)
	}
	return r.hidePrograms(absent)
}

// startModel serves the script, and prepares a HOME in which the agents talk to it.
func (r *Rig) startModel() error {
	r.model = httptest.NewServer(r.strays.watch(model.Handler(r.Script)))
	env, err := model.Home(r.Home, r.model.URL, r.Workdir)
	if err != nil {
		return err
	}
	r.Env = env
	if r.Claude != "" {
		r.Config["claude.args"] = List(ManualMode...)
	}
	if r.Codex == "" {
		return nil
	}
	codexEnv, err := model.CodexHome(r.Home, r.model.URL, r.Workdir)
	r.Env = append(r.Env, codexEnv...)
	return err
}

// hidePrograms replaces each directory of the PATH that has one of the programs by one with links to all the rest.
func (r *Rig) hidePrograms(names []string) error {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for i, dir := range dirs {
		entries, _ := os.ReadDir(dir) // a PATH may name what is not there
		rest := slices.DeleteFunc(slices.Clone(entries), func(entry os.DirEntry) bool { return slices.Contains(names, entry.Name()) })
		if len(rest) == len(entries) {
			continue
		}
		dirs[i] = filepath.Join(r.Dir, "path", strconv.Itoa(i))
		err := os.MkdirAll(dirs[i], 0o700)
		for _, entry := range rest {
			err = errors.Join(err, os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(dirs[i], entry.Name())))
		}
		if err != nil {
			return err
		}
	}
	r.Path = strings.Join(dirs, string(filepath.ListSeparator))
	for i, variable := range r.Env {
		if strings.HasPrefix(variable, "PATH=") {
			r.Env[i] = "PATH=" + r.Path
		}
	}
	return nil
}

// codexAnnouncements is where Codex's terminal UI asks for announcements when it starts, even with its tips off.
const codexAnnouncements = "raw.githubusercontent.com:443"

// Strays returns the hosts, other than codexAnnouncements, that something has tried to reach
// with the scripted model as its proxy. No host was reached.
func (r *Rig) Strays() []string {
	r.strays.mu.Lock()
	defer r.strays.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.strays.hosts), func(host string) bool { return host == codexAnnouncements })
}

type strays struct {
	mu    sync.Mutex
	hosts []string
}

// watch refuses and notes each request that is meant for another host.
func (s *strays) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isForProxy := r.URL.Host != ""
		if !isForProxy {
			next.ServeHTTP(w, r)
			return
		}
		s.mu.Lock()
		s.hosts = append(s.hosts, r.URL.Host)
		s.mu.Unlock()
		http.NotFound(w, r)
	})
}
