package convstream

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// mended is a daemon's streams on disk, with one conversation that is asleep.
type mended struct {
	*testing.T
	Rebuilder
	store *Mending
	dir   string
	file  *session
	// missing is why the conversation cannot be located, or nil.
	missing func() error
	stop    func()
}

func withMending(t *testing.T, test func(*mended)) {
	synctest.Test(t, func(t *testing.T) {
		m := &mended{T: t, dir: t.TempDir(), file: newSession(t, t.TempDir(), "s1"), missing: func() error { return nil }}
		m.start()
		defer func() { m.stop() }()
		m.file.chain("", "m1 a1 m2 a2")
		m.Projections.Follow(conv, m.file.Source)
		m.Projections.Release(conv)
		synctest.Wait()
		test(m)
	})
}

const wholeLog = "m1 a1 om_m1| m2 a2 om_m2|"

func (m *mended) start() {
	var err error
	m.store, err = OpenMending(bg, m.dir, quiet)
	check(m, err)
	m.Rebuilder = Rebuilder{
		Store:       m.store,
		Projections: NewProjections(m.store, quiet, func(_ chat.ConversationID, prompt string) chat.MessageID { return ownerOf(prompt) }),
		Locate:      func(chat.ConversationID) (Source, error) { return m.file.Source, m.missing() },
	}
	ctx, cancel := context.WithCancel(bg)
	done := make(chan error)
	go func() { done <- m.Projections.Run(ctx) }()
	m.stop = func() {
		cancel()
		check(m, <-done)
		check(m, m.store.Close())
	}
}

func (m *mended) tail() Offset {
	meta, err := m.Meta(bg, path1)
	check(m, err)
	return meta.Tail
}

// edit changes the file while the daemon is down.
func (m *mended) edit(change func([]byte) []byte) (changed []byte) {
	m.stop()
	path := filepath.Join(m.dir, FileName)
	changed = change(readFile(m.T, path))
	check(m, os.WriteFile(path, changed, 0o600))
	m.start()
	return changed
}

func (m *mended) removeFile() { check(m, os.Remove(filepath.Join(m.dir, FileName))) }

func (m *mended) isSetAside() bool {
	_, err := os.Stat(filepath.Join(m.dir, DamagedName))
	return err == nil
}

func (m *mended) wantRebuiltSince(old Offset) {
	m.Helper()
	equal(m, logOf(m, m.Rebuilder), wholeLog)
	_, err := m.Read(bg, path1, old, 0)
	wantError(m, err, ErrOffsetGone)
}

func junkPage(page int) func([]byte) []byte {
	return func(file []byte) []byte {
		copy(file[page*4096:], bytes.Repeat([]byte("junk"), 1024))
		return file
	}
}

func TestAFileThatIsDamagedAtTheStartIsSetAside(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"its header": junkPage(0),
		"a page":     junkPage(3),
		"cut short":  func(file []byte) []byte { return file[:len(file)/2] },
	} {
		t.Run(name, func(t *testing.T) {
			withMending(t, func(m *mended) {
				old := m.tail()
				damaged := m.edit(damage)
				equal(m, readFile(m.T, filepath.Join(m.dir, DamagedName)), damaged)
				m.wantRebuiltSince(old)

				time.Sleep(time.Hour)
				check(m, m.store.DeleteDamaged(time.Now().Add(-2*time.Hour)))
				equal(m, m.isSetAside(), true)
				check(m, m.store.DeleteDamaged(time.Now().Add(-time.Minute)))
				equal(m, m.isSetAside(), false)
			})
		})
	}
}

func TestAChangedByteIsFoundByAReadAndSetAside(t *testing.T) {
	for name, read := range map[string]func(*mended){
		"by a reader": func(m *mended) { equal(m, logOf(m, m.Rebuilder), wholeLog) },
		"by Mend":     func(m *mended) { check(m, m.Mend(bg, conv)) },
		"by the projection": func(m *mended) {
			m.Projections.Follow(conv, m.file.Source)
			time.Sleep(catchUpTime)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withMending(t, func(m *mended) {
				old := m.tail()
				m.edit(func(file []byte) []byte { return bytes.Replace(file, []byte(`"text":"a2"`), []byte(`"text":"b2"`), 1) })
				equal(m, m.isSetAside(), false)
				read(m)
				equal(m, m.isSetAside(), true)
				equal(m, logOf(m, m.store), wholeLog)
				m.wantRebuiltSince(old)
			})
		})
	}
}

func TestALargeFileIsNotReadAtTheStartAndItsDamageIsFoundLater(t *testing.T) {
	withMending(t, func(m *mended) {
		old, large := m.tail(), PathOf("large")
		check(m, m.Create(bg, large, "large"))
		claim, err := m.Acquire(bg, large, "test")
		check(m, err)
		_, err = m.Append(bg, large, claim, Submission{}, entries(strings.Repeat("x", checkedAtStart/2)))
		check(m, err)
		m.edit(junkPage(1000))
		equal(m, m.isSetAside(), false)
		equal(m, m.tail(), old)
		wantError(m, Check(bg, m.dir), ErrCorrupt)

		wasTold := false
		defer m.Subscribe(path1, sync.OnceFunc(func() { wasTold = true }))()
		_, err = m.store.Read(bg, large, Start, 0)
		wantError(m, err, ErrNotFound)
		equal(m, m.isSetAside() && wasTold, true)
		m.wantRebuiltSince(old)
	})
}

func TestARemovedStreamIsRebuiltOnceForAllWhoRead(t *testing.T) {
	withMending(t, func(m *mended) {
		old := m.tail()
		m.removeFile()
		tails := make(chan Offset)
		const readers = 5
		for range readers {
			go func() {
				meta, _ := m.Meta(bg, path1)
				tails <- meta.Tail
			}()
		}
		for range readers {
			tail := <-tails
			equal(m, tail, Offset{Incarnation: m.tail().Incarnation, Count: old.Count})
		}
		m.wantRebuiltSince(old)
		synctest.Wait()
		equal(m, len(m.Projections.jobs), 0)
		equal(m, m.isSetAside(), false)
	})
}

func TestAnAwakeConversationGoesOnInTheNewFile(t *testing.T) {
	for name, isRead := range map[string]bool{"it is read first": true, "it is written first": false} {
		t.Run(name, func(t *testing.T) {
			withMending(t, func(m *mended) {
				m.Projections.Follow(conv, m.file.Source)
				synctest.Wait()
				m.removeFile()
				if isRead {
					equal(m, logOf(m, m.Rebuilder), wholeLog)
				}
				for _, ids := range [][2]string{{"a2", "m3"}, {"m3", "m4"}} {
					m.file.chain(ids[0], ids[1])
					m.Projections.Follow(conv, m.file.Source)
					synctest.Wait()
				}
				equal(m, logOf(m, m.store), wholeLog+" m3 om_m3| m4 om_m4|")
			})
		})
	}
}

func TestARebuildLeavesOutWhatWasAddedWhileTheConversationSlept(t *testing.T) {
	withMending(t, func(m *mended) {
		m.file.End = int64(len(readFile(m.T, m.file.Path)))
		m.file.chain("a2", "p9 a9")
		m.removeFile()
		equal(m, logOf(m, m.Rebuilder), wholeLog)
	})
}

func TestARebuildThatWasCutShortIsFinishedByTheNextReader(t *testing.T) {
	for name, read := range map[string]func(*mended){
		"who asks for the tail": func(m *mended) { equal(m, m.tail().Count, 2) },
		"who reads from the start": func(m *mended) {
			page, err := m.Read(bg, path1, Start, 0)
			check(m, err)
			equal(m, len(page.Batches), 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withMending(t, func(m *mended) {
				m.removeFile()
				appends := 0
				crashing := newProjector(flaky{m.store, func(step string) error {
					if step == "before append" {
						appends++
					}
					if appends > 1 {
						return errDisk
					}
					return nil
				}})
				wantError(m, crashing.rebuild(bg, m.file.Source), errDisk)
				equal(m, logOf(m, m.store), "m1 a1 om_m1|")
				read(m)
				equal(m, logOf(m, m.store), wholeLog)
			})
		})
	}
}

// After a start, the projection of a conversation that is awake finds the loss before any reader does.
func TestAStreamThatItsOwnProjectionMakesAnewIsNotWholeBeforeThatIsDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := newSession(t, t.TempDir(), "s1")
		file.chain("", "m1 a1 m2 a2")
		store := NewMemory(quiet)
		appends := 0
		watched := flaky{store, func(step string) error {
			if step == "before append" {
				appends++
				wantError(t, CheckWhole(bg, store, path1), ErrNotFound)
			}
			return nil
		}}
		projections := NewProjections(watched, quiet, func(_ chat.ConversationID, prompt string) chat.MessageID { return ownerOf(prompt) })
		go func() { _ = projections.Run(t.Context()) }()

		projections.Follow(conv, file.Source)
		synctest.Wait()
		equal(t, appends, 2)
		check(t, CheckWhole(bg, store, path1))
		equal(t, logOf(t, store), wholeLog)
	})
}

func TestAnExpiredStreamIsNotRebuilt(t *testing.T) {
	for name, timesFound := range map[string]int{"expired before the read": 0, "expired during the rebuild": 1} {
		t.Run(name, func(t *testing.T) {
			withMending(t, func(m *mended) {
				check(m, m.Projections.Delete(conv))
				m.missing = func() error {
					timesFound--
					if timesFound < 0 {
						return ErrNotFound
					}
					return nil
				}
				_, err := m.Meta(bg, path1)
				wantError(m, err, ErrNotFound)
				time.Sleep(time.Hour)
				_, err = m.store.Meta(bg, path1)
				wantError(m, err, ErrNotFound)
			})
		})
	}
}

func TestAReaderIsToldIfARebuildFails(t *testing.T) {
	withMending(t, func(m *mended) {
		m.removeFile()
		m.file.Path = m.dir
		_, err := m.Meta(bg, path1)
		equal(m, isFileError(err), true)
	})
}

func TestAReaderIsToldIfTheFileIsGivenUpWhileItWaits(t *testing.T) {
	withMending(t, func(m *mended) {
		m.removeFile()
		m.file.Path = m.dir
		for range 2 * maxFileFailures { // each reader comes during the pause after the last one's failure
			ctx, cancel := context.WithTimeout(bg, time.Minute)
			_, err := m.Meta(ctx, path1)
			cancel()
			equal(m, isFileError(err), true)
		}
	})
}
