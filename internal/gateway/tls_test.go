package gateway

import (
	"net"
	"testing"
)

func TestACertificateIsGeneratedOffLoopback(t *testing.T) {
	for ip, want := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		if server, err := (TLS{}).open(&net.TCPAddr{IP: net.ParseIP(ip)}); err != nil || (server != nil) != want {
			t.Errorf("at %s: got %v, %v", ip, server, err)
		}
	}
}
