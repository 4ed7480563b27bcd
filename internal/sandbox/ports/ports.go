// Package ports finds addresses on loopback for servers that are started later, and perhaps again.
package ports

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

var handedOut sync.Map

// Free returns an address that nothing listens on, and never the same one twice. Its port is below
// those that the kernel gives to outgoing connections, so none of these takes it while its server is down.
func Free() (string, error) {
	const lowest, count, tries = 12000, 20000, 100
	for range tries {
		address := fmt.Sprint("127.0.0.1:", lowest+rand.IntN(count))
		_, isRepeat := handedOut.LoadOrStore(address, true)
		if isRepeat {
			continue
		}
		listener, err := net.Listen("tcp", address)
		if err == nil {
			return address, listener.Close()
		}
	}
	return "", errors.New("there is no free port on loopback")
}
