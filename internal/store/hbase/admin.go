package hbase

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tsuna/gohbase/pb"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// The attributes of a family that store.Family has fields for.
const (
	versionsAttribute = "VERSIONS"
	ttlAttribute      = "TTL"
	forever           = math.MaxInt32
)

// CreateTable implements store.Store.
func (s *Store) CreateTable(ctx context.Context, table store.Table, splits [][]byte) error {
	schema := &pb.TableSchema{TableName: parseTableName(table.Name)}
	if schema.TableName == nil {
		return pgerr.New(pgerr.InvalidName, "invalid HBase table name %q", table.Name).
			WithHint("Write it as [namespace:]name, in letters, digits and underscores; the name may also hold dots and hyphens.")
	}
	for _, family := range table.Families {
		schema.ColumnFamilies = append(schema.ColumnFamilies, familySchema(family))
	}
	create := func() error {
		return s.runProcedure(ctx, "CreateTable", &pb.CreateTableRequest{TableSchema: schema, SplitKeys: splits, NonceGroup: nonce(), Nonce: nonce()})
	}
	err := create()
	if faultOf(err).class == "NamespaceNotFoundException" {
		err = s.runProcedure(ctx, "CreateNamespace", &pb.CreateNamespaceRequest{
			NamespaceDescriptor: &pb.NamespaceDescriptor{Name: schema.TableName.Namespace}, NonceGroup: nonce(), Nonce: nonce(),
		})
		if err == nil || faultOf(err).class == "NamespaceExistException" {
			err = create()
		}
	}
	s.layouts.Delete(table.Name)
	if faultOf(err).class == "TableExistsException" {
		return pgerr.New(pgerr.DuplicateTable, "HBase table %q already exists", table.Name)
	}
	return err
}

func familySchema(family store.Family) *pb.ColumnFamilySchema {
	attributes := map[string]string{versionsAttribute: strconv.Itoa(min(max(family.Versions, 1), forever))}
	if family.TTL > 0 {
		attributes[ttlAttribute] = strconv.Itoa(int(min(math.Ceil(family.TTL.Seconds()), forever)))
	}
	maps.Copy(attributes, family.Attributes)
	schema := &pb.ColumnFamilySchema{Name: []byte(family.Name)}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		schema.Attributes = append(schema.Attributes, &pb.BytesBytesPair{First: []byte(name), Second: []byte(attributes[name])})
	}
	return schema
}

// DescribeTable implements store.Store.
func (s *Store) DescribeTable(ctx context.Context, name string) (store.Table, error) {
	parsed := parseTableName(name)
	if parsed == nil {
		return store.Table{}, tableNotFound(name)
	}
	var found pb.GetTableDescriptorsResponse
	if err := s.askMaster(ctx, "GetTableDescriptors", &pb.GetTableDescriptorsRequest{TableNames: []*pb.TableName{parsed}}, &found); err != nil {
		return store.Table{}, err
	}
	if len(found.TableSchema) == 0 {
		return store.Table{}, tableNotFound(name)
	}
	table := store.Table{Name: name}
	for _, schema := range found.TableSchema[0].ColumnFamilies {
		table.Families = append(table.Families, describeFamily(schema))
	}
	return table, nil
}

func describeFamily(schema *pb.ColumnFamilySchema) store.Family {
	family := store.Family{Name: string(schema.Name), Versions: 1}
	for _, pair := range schema.Attributes {
		name, value := string(pair.First), string(pair.Second)
		switch n, err := strconv.Atoi(value); {
		case err == nil && name == versionsAttribute:
			family.Versions = n
		case err == nil && name == ttlAttribute:
			if n != forever {
				family.TTL = time.Duration(n) * time.Second
			}
		case family.Attributes == nil:
			family.Attributes = map[string]string{name: value}
		default:
			family.Attributes[name] = value
		}
	}
	return family
}

// DropTable implements store.Store.
func (s *Store) DropTable(ctx context.Context, name string) error {
	parsed := parseTableName(name)
	if parsed == nil {
		return tableNotFound(name)
	}
	err := s.runProcedure(ctx, "DisableTable", &pb.DisableTableRequest{TableName: parsed, NonceGroup: nonce(), Nonce: nonce()})
	if err == nil || faultOf(err).class == "TableNotEnabledException" {
		err = s.runProcedure(ctx, "DeleteTable", &pb.DeleteTableRequest{TableName: parsed, NonceGroup: nonce(), Nonce: nonce()})
	}
	s.layouts.Delete(name)
	if faultOf(err).class == "TableNotFoundException" {
		return tableNotFound(name)
	}
	return err
}
