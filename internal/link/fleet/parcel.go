package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/botmux/botmux/internal/support/wholefile"
)

const (
	// pieceSize is how much is sealed, and put into the object store, at once. With whole files as objects,
	// each end would hold all of one in memory, and on a slow network the greetings would wait behind it.
	// A greeting has callPatience to get past one piece, so the link needs some 60 KB a second.
	pieceSize     = 256 << 10
	piecePatience = 2 * callPatience
	// deletionsAtOnce makes up for the three round trips that each takes.
	deletionsAtOnce = 16
)

// parcel names bytes that lie in the object store, as sealed objects called NAME.0, NAME.1 and so on.
// The zero value stands for a file that its sender no longer has.
type parcel struct {
	Name   string `json:"name"`
	Pieces int    `json:"pieces"`
	SHA256 []byte `json:"sha256"`
}

func (p parcel) isMissing() bool    { return p.Name == "" }
func (p parcel) piece(i int) string { return fmt.Sprint(p.Name, ".", i) }

// parcels uses one machine's object store.
type parcels struct {
	jetStream jetstream.JetStream
	bucket    string
	sealer    sealer
	// These let only one piece be on its way in each direction.
	putting, getting sync.Mutex
	// unpacking lets only one large body be in memory.
	unpacking sync.Mutex
}

func (ps *parcels) putFile(ctx context.Context, path string) (parcel, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // it has been delivered before a crash
		return parcel{}, nil
	} else if err != nil {
		return parcel{}, err
	}
	defer file.Close()
	return ps.put(ctx, file)
}

// put returns what it has stored, even if that is not all.
func (ps *parcels) put(ctx context.Context, content io.Reader) (parcel, error) {
	objects, err := ps.jetStream.ObjectStore(ctx, ps.bucket)
	if err != nil {
		return parcel{}, fmt.Errorf("%w: %w", errBroker, err)
	}
	p := parcel{Name: rand.Text()}
	digest := sha256.New()
	for {
		piece, err := io.ReadAll(io.LimitReader(io.TeeReader(content, digest), pieceSize))
		if err != nil || len(piece) == 0 {
			p.SHA256 = digest.Sum(nil)
			return p, err
		}
		if err := ps.putPiece(ctx, objects, p.piece(p.Pieces), piece); err != nil {
			return p, fmt.Errorf("%w: %w", errBroker, err)
		}
		p.Pieces++
	}
}

func (ps *parcels) putPiece(ctx context.Context, objects jetstream.ObjectStore, name string, piece []byte) error {
	ps.putting.Lock()
	defer ps.putting.Unlock()
	ctx, cancel := context.WithTimeout(ctx, piecePatience)
	defer cancel()
	sealed, err := ps.sealer.sealBytes(piece)
	if err == nil {
		_, err = objects.PutBytes(ctx, name, sealed)
	}
	return err
}

// getFile saves a parcel at path.
func (ps *parcels) getFile(ctx context.Context, p parcel, limitMB int, path string) error {
	write := func(w io.Writer) error { return ps.get(ctx, p, limitMB, w) }
	return wholefile.WithDraft(path, write, func(draft string) error { return os.Rename(draft, path) })
}

func (ps *parcels) get(ctx context.Context, p parcel, limitMB int, to io.Writer) error {
	mostPieces := (limitMB << 20) / pieceSize
	if p.Pieces > mostPieces {
		return refuse(TooLarge, "it is larger than the %d MB that the link takes", limitMB)
	}
	objects, err := ps.jetStream.ObjectStore(ctx, ps.bucket)
	if err != nil {
		return err
	}
	digest := sha256.New()
	for i := range p.Pieces {
		piece, err := ps.getPiece(ctx, objects, p.piece(i))
		if err != nil {
			return fmt.Errorf("fetch from the broker: %w", err)
		}
		if _, err := io.MultiWriter(to, digest).Write(piece); err != nil {
			return err
		}
	}
	if !bytes.Equal(digest.Sum(nil), p.SHA256) {
		return errors.New("what the broker has is not what was sent")
	}
	return nil
}

func (ps *parcels) getPiece(ctx context.Context, objects jetstream.ObjectStore, name string) ([]byte, error) {
	const roomForSeal = 100
	ps.getting.Lock()
	defer ps.getting.Unlock()
	ctx, cancel := context.WithTimeout(ctx, piecePatience)
	defer cancel()
	object, err := objects.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	defer object.Close() //nolint:errcheck // it was only read
	sealed, err := io.ReadAll(io.LimitReader(object, pieceSize+roomForSeal))
	if err != nil {
		return nil, err
	}
	return ps.sealer.openBytes(sealed)
}

// discard deletes an envelope's parcels. What it cannot delete, the object store drops after parcelLife.
func (ps *parcels) discard(ctx context.Context, e envelope) {
	all := e.Files
	if e.Bulk != nil {
		all = append(slices.Clip(all), *e.Bulk)
	}
	if len(all) == 0 {
		return
	}
	objects, err := ps.jetStream.ObjectStore(ctx, ps.bucket)
	if err != nil {
		return
	}
	deleting, ctx := errgroup.WithContext(ctx)
	deleting.SetLimit(deletionsAtOnce)
	for _, p := range all {
		for i := 0; i < p.Pieces && ctx.Err() == nil; i++ {
			deleting.Go(func() error { return objects.Delete(ctx, p.piece(i)) })
		}
	}
	_ = deleting.Wait()
}
