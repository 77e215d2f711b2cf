"""The rqt plugin: map, G curve, a table of rovers, and the controls."""

from functools import partial
from typing import Any

# isort: off
# Matplotlib must find rqt's Qt binding already imported.
from python_qt_binding import QtCore, QtGui, QtWidgets
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg

# isort: on
import numpy as np
from matplotlib.figure import Figure
from rqt_gui_py.plugin import Plugin
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from rover_coordination.faults import INJECTABLE
from rover_coordination.msg import Fault, Snapshot
from rover_coordination.ros.nodes.node import LATEST
from rover_coordination.ros.nodes.snapshots import TOPIC, to_frame
from rover_coordination.srv import AddPoi, RemovePoi
from rover_coordination.views.frame import colours, nearest_poi
from rover_coordination.views.picture import INCHES, Animated

SERVICES = {"Start": "start", "Pause": "pause", "Release e-stop": "release_estop"}
POI_BUTTONS = {"Add POI": (AddPoi, "add_poi"), "Remove POI": (RemovePoi, "remove_poi")}


class SwarmPanel(QtWidgets.QWidget):
    """ROS calls back on another thread, so callbacks only leave things for `refresh` to show."""

    def __init__(self, node: Any) -> None:
        super().__init__()
        self.setObjectName("SwarmPanel")
        self.setWindowTitle("Rover swarm")
        self._node, self._said = node, ""
        self._latest: Snapshot | None = None
        self._shown: Snapshot | None = None
        self._subscription = node.create_subscription(Snapshot, TOPIC, self._take, LATEST)
        self._faults = node.create_publisher(Fault, "faults", 10)
        self._estop = node.create_publisher(Bool, "estop", 10)
        self._clients = {
            label: node.create_client(Trigger, name) for label, name in SERVICES.items()
        }
        self._clients |= {label: node.create_client(*each) for label, each in POI_BUTTONS.items()}
        self.canvas = canvas = FigureCanvasQTAgg(Figure(INCHES))
        canvas.mpl_connect("button_press_event", self._click)
        canvas.setMinimumSize(720, 360)
        self._picture = Animated(canvas.figure)
        self.table = QtWidgets.QTableWidget(0, 3)
        self.table.setHorizontalHeaderLabels(["Rover", "D", "State"])
        self.table.setSelectionBehavior(QtWidgets.QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setEditTriggers(QtWidgets.QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setDefaultSectionSize(60)
        self.table.horizontalHeader().setStretchLastSection(True)
        self._sensors = QtWidgets.QLabel()
        self._message = QtWidgets.QLabel()
        self.kind = QtWidgets.QComboBox()
        self._sensors.setFont(QtGui.QFont("monospace", 8))
        self.kind.addItems(list(INJECTABLE))
        grid = QtWidgets.QGridLayout(self)
        grid.addWidget(canvas, 0, 0, 2, 1)
        grid.addWidget(self.table, 0, 1)
        grid.addWidget(self._sensors, 1, 1)
        grid.addLayout(self._controls(), 2, 0, 1, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnMinimumWidth(1, 300)
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(100)

    def _controls(self) -> Any:
        actions = {"Inject fault": self._inject, "Clear faults": self._clear}
        actions |= {label: partial(self._call, label) for label in SERVICES}
        actions["E-STOP"] = lambda: self._estop.publish(Bool(data=True))
        row, self.buttons = QtWidgets.QHBoxLayout(), {}
        row.addWidget(self.kind)
        for label, action in actions.items():
            self.buttons[label] = button = QtWidgets.QPushButton(label)
            button.clicked.connect(lambda _=False, action=action: action())
            row.addWidget(button)
        for label in POI_BUTTONS:
            self.buttons[label] = button = QtWidgets.QPushButton(label, checkable=True)
            button.setToolTip("Press this, and then click on the map")
            row.insertWidget(row.count() - 1, button)
        self.buttons["E-STOP"].setStyleSheet("background: #c00000; color: white; font-weight: bold")
        self.buttons["Clear faults"].setToolTip("Of the selected rovers, or of all if none is")
        row.addWidget(self._message, 1)
        return row

    def _selected(self) -> list[int]:
        return sorted(index.row() for index in self.table.selectionModel().selectedRows())

    def _inject(self) -> None:
        self._said = "" if self._selected() else "Select rovers in the table first"
        if self._selected():
            self._faults.publish(Fault(kind=self.kind.currentText(), rovers=self._selected()))

    def _clear(self) -> None:
        self._faults.publish(Fault(rovers=self._selected(), clear=True))

    def _click(self, event: Any) -> None:
        place, shown = self._picture.place_at(event), self._shown
        if place is None or shown is None:
            return
        if self.buttons["Add POI"].isChecked():
            x, y = (shown.origin + np.multiply(place, shown.metres_per_unit)).tolist()
            self._call("Add POI", x=x, y=y)
        elif self.buttons["Remove POI"].isChecked():
            self._call("Remove POI", poi=nearest_poi(to_frame(shown), place))
        for label in POI_BUTTONS:
            self.buttons[label].setChecked(False)

    def _call(self, label: str, **fields: Any) -> None:
        self._said = "The world node does not answer"
        if self._clients[label].service_is_ready():
            reply = self._clients[label].call_async(self._clients[label].srv_type.Request(**fields))
            reply.add_done_callback(lambda reply: setattr(self, "_said", reply.result().message))

    def _take(self, snapshot: Snapshot) -> None:
        self._latest = snapshot

    def refresh(self) -> None:
        self._message.setText(self._said)
        snapshot = self._latest
        if snapshot is None or snapshot is self._shown:
            return
        self._shown = snapshot
        self._fill_table(snapshot)
        chosen = next(iter(self._selected()), None)
        self._picture.paint(to_frame(snapshot), chosen)
        lines = ["Select a rover to see its sensors"]
        if chosen is not None:
            lines = [f"{chosen:<5}  front   left   back  right"]
            for name, first in (("POI", 8 * chosen), ("rover", 8 * chosen + 4)):
                lines.append(
                    f"{name:5}" + "".join(f"{v:7.3f}" for v in snapshot.sensors[first : first + 4])
                )
        self._sensors.setText("\n".join(lines))

    def _fill_table(self, snapshot: Snapshot) -> None:
        self.table.setRowCount(len(snapshot.faults))
        for row, colour in enumerate(colours(to_frame(snapshot))):
            cells = str(row), f"{snapshot.differences[row]:.2f}", snapshot.conditions[row]
            for column, text in enumerate(cells):
                if self.table.item(row, column) is None:
                    self.table.setItem(row, column, QtWidgets.QTableWidgetItem())
                self.table.item(row, column).setText(text)
            self.table.item(row, 2).setForeground(QtGui.QColor(colour))

    def disconnect_from_ros(self) -> None:
        self._timer.stop()
        self._node.destroy_subscription(self._subscription)
        for publisher in (self._faults, self._estop):
            self._node.destroy_publisher(publisher)
        for client in self._clients.values():
            self._node.destroy_client(client)


class SwarmPlugin(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("SwarmPlugin")
        self._panel = SwarmPanel(context.node)
        context.add_widget(self._panel)

    def shutdown_plugin(self) -> None:
        self._panel.disconnect_from_ros()
