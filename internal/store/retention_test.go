package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// In format 2 these are all decades old.
const oldRowsOfFormat2 = `
	INSERT INTO conversations VALUES
		('unused', 'oc_1', 'om_7', 's7', 0, 0, 0, '{"phase":"asleep","active":"2001-01-01T00:00:00Z"}'),
		('closed', 'oc_1', 'om_8', 's8', 0, 0, 5, '{"phase":"asleep"}');
	INSERT INTO inbox VALUES (7, 'om_stray', '', 'ou_1', 'om_6', 5, 'settled', 'stray', '', '{}');`

// expiringAt prunes as a sweep would, and names the conversations that it would close, and delete on each side.
func (f fixture) expiringAt(now time.Time, retention time.Duration) string {
	expiry := must(f.Expiry(now, retention))
	f.updateFront(func(tx *FrontTx) error { return tx.PruneFront(expiry.OlderThan(now.AddDate(0, 0, -8))) })
	return strings.Join([]string{
		names(must(f.Host().UnusedConversations(expiry)), itself),
		names(must(f.Host().ExpiredConversations(expiry)), itself),
		names(must(f.Front().ExpiredBindings(expiry)), itself),
	}, "|")
}

func TestNothingFromBeforeAnUpgradeExpiresUntilARetentionAfterIt(t *testing.T) {
	const retention = 30 * 24 * time.Hour
	upgrade := time.Now()
	f := openStored(t, "testdata/format-2.sql", oldRowsOfFormat2)
	later := message("later", 0)
	later.State = Settled
	later.Created = upgrade.Add(time.Hour)
	f.addMessage(later)

	expect(t, "at once", f.expiringAt(upgrade, retention), "||")
	expect(t, "a moment too early", f.expiringAt(upgrade.Add(retention-time.Second), retention), "||")
	expect(t, "the old stray is kept", f.message("om_stray") != nil, true)
	expect(t, "one from after the upgrade is not", f.message("later"), nil)

	expect(t, "a retention later", f.expiringAt(time.Now().Add(retention+time.Second), retention), "unused|closed|closed")
	expect(t, "the old stray by then", f.message("om_stray"), nil)
}

func TestANewDatabaseSparesNothing(t *testing.T) {
	f := newFixture(t)
	longAgo := time.Now().AddDate(-1, 0, 0)
	f.save(
		Conversation{ID: "unused", Phase: "asleep", Active: longAgo},
		Conversation{ID: "used", Phase: "asleep", Active: time.Now()},
		Conversation{ID: "adopted", Phase: "asleep", Active: longAgo, Adopted: true},
		Conversation{ID: "running", Phase: "in_use", Active: longAgo},
	)
	expect(t, "expiring", f.expiringAt(time.Now(), time.Hour), "unused||")
}

func TestDamageInALargeDatabaseIsFoundByCheckAndWhenItIsRead(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	check(t, s.Host().Update(func(tx *HostTx) error {
		return tx.SaveConversation(Conversation{ID: "large", Checkpoint: strings.Repeat("x", checkedAtStart)})
	}), s.Close())
	file := must(os.OpenFile(filepath.Join(dir, FileName), os.O_WRONLY, 0))
	must(file.WriteAt([]byte(strings.Repeat("junk", 4096)), checkedAtStart/2))
	check(t, file.Close())

	f := openFixture(t, dir) // which would fail if it read all
	_, readErr := f.Host().Conversation("large")
	commitErr := f.Host().Update(func(tx *HostTx) error { return tx.DeleteConversation(chat.ConversationID("large")) })
	for what, err := range map[string]error{"the full check": Check(dir), "a read": readErr, "the health after a commit": f.CheckWritable()} {
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v; the commit: %v", what, err, commitErr)
		}
	}
}
