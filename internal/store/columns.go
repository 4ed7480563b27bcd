package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// millis is a column of Unix milliseconds, in which 0 stands for the zero time.
type millis struct{ time *time.Time }

func (m millis) Value() (driver.Value, error) {
	if m.time.IsZero() {
		return int64(0), nil
	}
	return m.time.UnixMilli(), nil
}

func (m millis) Scan(value any) error {
	n, isNumber := value.(int64)
	if !isNumber {
		return fmt.Errorf("%v is not a time", value)
	}
	*m.time = time.Time{}
	if n != 0 {
		*m.time = time.UnixMilli(n)
	}
	return nil
}

// jsonColumn is a column that holds a value of package chat as JSON.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	encoded, err := json.Marshal(c.value)
	return string(encoded), err
}

func (c jsonColumn[T]) Scan(value any) error {
	text, _ := value.(string) // anything else is no JSON either
	return json.Unmarshal([]byte(text), c.value)
}

// querier is the store's connection, or a transaction on it.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// row is a pointer to a row type. Its columns are used both to scan a row and to write one.
type row[T any] interface {
	*T
	columns() []any
}

// queryRows returns all the rows of a query. For a row that cannot be read it
// calls onUnreadable, with the columns before the bad one filled in. That may
// return nil to have the row skipped.
func queryRows[T any, Row row[T]](db querier, onUnreadable func(T, error) error, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, fmt.Errorf("use the database: %w", withAdvice(err))
	}
	defer rows.Close()
	var found []T
	for rows.Next() {
		var one T
		err := rows.Scan(Row(&one).columns()...)
		if err == nil {
			found = append(found, one)
		} else if err := onUnreadable(one, err); err != nil {
			return nil, err
		}
	}
	return found, withAdvice(rows.Err())
}

// failOnUnreadable is for rows that are of no use unless all of them can be read.
func failOnUnreadable[T any](row T, err error) error {
	return fmt.Errorf("a stored row (%T) cannot be read: %w", row, err)
}

// queryRow returns the first row of a query, or nil.
func queryRow[T any, Row row[T]](db querier, query string, args ...any) (*T, error) {
	found, err := queryRows[T, Row](db, failOnUnreadable, query+" LIMIT 1", args...)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// queryValue returns the one column of a query's first row, or the zero value if there is no row.
func queryValue[T any](db querier, query string, args ...any) (T, error) {
	var value T
	err := db.QueryRow(query, args...).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return value, nil
	}
	return value, withAdvice(err)
}

// queryValues returns the one column of all the rows of a query.
func queryValues[T any](db querier, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, fmt.Errorf("use the database: %w", withAdvice(err))
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, withAdvice(rows.Err())
}

// numberedParameters returns "(?1, ?2, ?3)" for a count of 3.
func numberedParameters(count int) string {
	parameters := make([]string, count)
	for i := range parameters {
		parameters[i] = "?" + strconv.Itoa(i+1)
	}
	return "(" + strings.Join(parameters, ", ") + ")"
}
