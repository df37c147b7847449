package croupier

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// An Option changes a setting of [NewClient].
type Option func(*settings) error

type settings struct {
	transport   credentials.TransportCredentials
	key         string
	timeout     time.Duration
	onResume    func(error)
	dialOptions []grpc.DialOption
}

func defaultSettings(address string) settings {
	transport := credentials.NewTLS(nil)
	if isLocal(address) {
		transport = insecure.NewCredentials()
	}
	return settings{transport: transport, timeout: defaultTimeout, onResume: func(error) {}}
}

func isLocal(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// WithKey sends an API key or a player's token with each call. An empty key sends none. An
// "authorization" in a call's outgoing metadata replaces it.
func WithKey(key string) Option {
	return func(s *settings) error {
		s.key = strings.TrimSpace(key)
		if strings.ContainsFunc(s.key, func(r rune) bool { return r < ' ' || r > '~' }) {
			return errors.New("that is not an API key; copy it again")
		}
		return nil
	}
}

// WithCAFile uses TLS, and trusts only the authorities in a PEM file. An empty path changes nothing.
func WithCAFile(path string) Option {
	return func(s *settings) (err error) {
		if path == "" {
			return nil
		}
		if s.transport, err = credentials.NewClientTLSFromFile(path, ""); err != nil {
			return fmt.Errorf("cannot use the CA file %s: %w", path, err)
		}
		return nil
	}
}

// WithTLS uses TLS with this configuration, even on this machine. Nil trusts the system's authorities.
func WithTLS(config *tls.Config) Option {
	return func(s *settings) error {
		s.transport = credentials.NewTLS(config)
		return nil
	}
}

// WithPlaintext turns TLS off, so that the network can read the key and the hidden cards.
func WithPlaintext() Option {
	return func(s *settings) error {
		s.transport = insecure.NewCredentials()
		return nil
	}
}

// WithTimeout sets the time for a call whose context has no deadline, retries included. It is also
// how long a stream waits for a busy server. It does not apply to analyses.
func WithTimeout(timeout time.Duration) Option {
	return func(s *settings) error {
		if timeout <= 0 {
			return fmt.Errorf("the timeout must be more than 0, and is %v", timeout)
		}
		s.timeout = timeout
		return nil
	}
}

// WithOnResume calls a function each time that a watch or the feed has broken and will try again.
// The call is made on the goroutine that is ranging over it.
func WithOnResume(notify func(cause error)) Option {
	return func(s *settings) error {
		s.onResume = notify
		return nil
	}
}

// WithDialOptions adds gRPC's own options, which replace the client's of the same kind. An
// interceptor sees each try of a call.
func WithDialOptions(options ...grpc.DialOption) Option {
	return func(s *settings) error {
		s.dialOptions = append(s.dialOptions, options...)
		return nil
	}
}
