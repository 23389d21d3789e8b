package transport

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func closed() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

func standby(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusForbidden)
	fmt.Fprint(w, `{"RemoteException":{"exception":"StandbyException"}}`)
}

func TestAFailoverIsWaitedOut(t *testing.T) {
	var asked atomic.Int32
	next := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			standby(w, r)
		} else {
			ok(w, r)
		}
	})
	c, _ := newClient(t, Options{})
	s := c.Service("it", "--it", []string{serve(t, standby), next})
	if err := get(t, s); err != nil || s.Address() != next {
		t.Errorf("%v, at %s", err, s.Address())
	}
}

func TestTheWaitForAnActiveServerIsSpentOnce(t *testing.T) {
	var asked atomic.Int32
	counted := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		standby(w, r)
	})
	c, _ := newClient(t, Options{Timeout: time.Second})
	s := c.Service("it", "--it", []string{counted, serve(t, standby)})
	wantFailure(t, get(t, s), Standby, "no other in --it is active")
	asked.Store(0)
	if wantFailure(t, get(t, s), Standby); asked.Load() != 1 {
		t.Errorf("asked %d times", asked.Load())
	}
}

func TestAStandbysRedirectIsNamedAndNotFollowed(t *testing.T) {
	active := serve(t, ok)
	pointer := serve(t, redirect(http.StatusTemporaryRedirect, active))
	c, _ := newClient(t, Options{})
	wantFailure(t, get(t, c.Service("it", "--it", []string{pointer})), Standby, "points to "+active)
	if both := c.Service("it", "--it", []string{pointer, active}); get(t, both) != nil || both.Address() != active {
		t.Errorf("it stays at %s", both.Address())
	}
}

func TestADataNodeOutOfReachIsNoFailover(t *testing.T) {
	dataNode := closed()
	c, _ := newClient(t, Options{})
	s := c.Service("it", "--it", []string{serve(t, redirect(http.StatusTemporaryRedirect, dataNode)), serve(t, standby)})
	_, err := s.Stream(Once(t.Context()), "/file", nil)
	wantFailure(t, err, Down, "redirected to "+dataNode)
}
