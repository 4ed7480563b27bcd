// Package metrics counts what the daemon does, for Prometheus.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
)

// Metrics is safe for concurrent use.
type Metrics struct {
	registry                *prometheus.Registry
	turns, calls, rotations *prometheus.CounterVec
	delay                   prometheus.Histogram
}

// New registers every metric but the gauges.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		registry:  registry,
		turns:     counter("botmux_turns_total", "Turns that ended, by outcome.", "outcome"),
		calls:     counter("botmux_lark_calls_total", "REST calls to Lark, by Lark's code; -1 means no response.", "api", "code"),
		rotations: counter("botmux_rotations_total", "Moves to another transcript, by the rule that proved them.", "rule"),
		delay: with.NewHistogram(prometheus.HistogramOpts{
			Name: "botmux_delivery_delay_seconds", Help: "From storing a reply to Lark taking it.", Buckets: prometheus.ExponentialBuckets(0.005, 4, 10),
		}),
	}
}

// Gauge adds a value that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

// GaugeByMachine adds a value for each machine of a fleet, which are read at each scrape.
func (m *Metrics) GaugeByMachine(name, help string, read func() map[string]float64) {
	description := prometheus.NewDesc(name, help, []string{"machine"}, nil)
	m.registry.MustRegister(prometheus.CollectorFunc(func(values chan<- prometheus.Metric) {
		for machine, value := range read() {
			values <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, machine)
		}
	}))
}

// Turn counts a turn that ended.
func (m *Metrics) Turn(outcome chat.Outcome) { m.turns.WithLabelValues(string(outcome)).Inc() }

// Call counts a call to Lark.
func (m *Metrics) Call(api string, code int) { m.calls.WithLabelValues(api, strconv.Itoa(code)).Inc() }

// Rotation counts a switch of transcripts.
func (m *Metrics) Rotation(rule rotation.Rule) { m.rotations.WithLabelValues(string(rule)).Inc() }

// Delivered notes how long a reply took.
func (m *Metrics) Delivered(delay time.Duration) { m.delay.Observe(delay.Seconds()) }

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
